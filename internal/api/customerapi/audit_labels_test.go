package customerapi

import (
	"io/fs"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryActionInTheConsoleHasAnExportLabel(t *testing.T) {
	lists := regexp.MustCompile(`(?s)\n  action: \{.*?\n  \},|export const \w+Actions = \{.*?\n\}`)
	entry := regexp.MustCompile(`([a-z][\w-]*)'?: \[`)
	locales, found := os.DirFS("../../../web/src/locales"), 0
	names, err := fs.Glob(locales, "*.ts")
	require.NoError(t, err)
	for _, name := range names {
		source, err := fs.ReadFile(locales, name)
		require.NoError(t, err)
		for _, list := range lists.FindAllString(string(source), -1) {
			for _, action := range entry.FindAllStringSubmatch(list, -1) {
				require.NotZero(t, auditLabels["action="+action[1]], "%s in %s", action[1], name)
				found++
			}
		}
	}
	require.NotZero(t, found)
}
