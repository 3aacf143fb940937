package internal

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	checkout     = os.DirFS("..")
	relativeLink = regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)\s]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// manualPages returns the text of each page, by its path in the checkout.
func manualPages(t *testing.T) map[string]string {
	names, err := fs.Glob(checkout, "*.md")
	require.NoError(t, err)
	require.NoError(t, fs.WalkDir(checkout, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			names = append(names, name)
		}
		return err
	}))
	pages := map[string]string{}
	for _, name := range names {
		text, err := fs.ReadFile(checkout, name)
		require.NoError(t, err)
		pages[name] = string(text)
	}
	return pages
}

func anchors(page string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	pages := manualPages(t)
	for name, text := range pages {
		for _, link := range relativeLink.FindAllStringSubmatch(text, -1) {
			target, anchor := name, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			_, err := fs.Stat(checkout, target)
			if assert.NoError(t, err, name) && anchor != "" {
				assert.Contains(t, anchors(pages[target]), anchor, "%s links to %s", name, target)
			}
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	pages := manualPages(t)
	for name := range pages {
		if page, ok := strings.CutPrefix(name, "docs/"); ok && page != "README.md" {
			assert.Contains(t, pages["docs/README.md"], "("+page+")")
		}
	}
}
