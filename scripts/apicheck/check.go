package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const upgradeLabel = "**To upgrade:**"

// htmlComment is text that users do not see.
var htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)

// check holds the breaks that were found, the list of accepted ones and the changelog to one another.
func check(breaks []string, list, changelog string) error {
	var (
		faults   []error
		accepted []string
		title    string
	)
	entries := unreleasedEntries(changelog)
	for line := range strings.Lines(list) {
		switch line = tidy(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			title = tidy(strings.TrimSuffix(line[1:], "]"))
			faults = append(faults, checkEntry(entries, title))
		default:
			accepted = append(accepted, line)
			if title == "" {
				faults = append(faults, fmt.Errorf("%s names no [changelog entry] above this break:\n%s", acceptedFile, line))
			}
		}
	}
	if unlisted := without(breaks, accepted); len(unlisted) > 0 {
		faults = append(faults, fmt.Errorf("these changes break programs. Undo them, or add these lines to %s:\n%s", acceptedFile, strings.Join(unlisted, "\n")))
	}
	if stale := without(accepted, breaks); len(stale) > 0 {
		faults = append(faults, fmt.Errorf("%s accepts what is no break. Remove these lines:\n%s", acceptedFile, strings.Join(stale, "\n")))
	}
	return errors.Join(faults...)
}

func checkEntry(entries map[string]string, title string) error {
	text, found := entries[title]
	if !found {
		return fmt.Errorf("%s has no heading %q under Unreleased", changelogFile, "### "+title)
	}
	if _, step, _ := strings.Cut(text, upgradeLabel); strings.TrimSpace(step) == "" {
		return fmt.Errorf("in %s, %q must say what to do, after %s", changelogFile, title, upgradeLabel)
	}
	return nil
}

// unreleasedEntries returns the text under each heading of the third level, by its title.
func unreleasedEntries(changelog string) map[string]string {
	entries := map[string]string{}
	var release, title string
	for line := range strings.Lines(htmlComment.ReplaceAllString(changelog, "")) {
		if name, found := strings.CutPrefix(line, "## "); found {
			release, title = tidy(name), ""
		} else if name, found := strings.CutPrefix(line, "### "); found {
			title = tidy(name)
		}
		if release == "Unreleased" && title != "" {
			entries[title] += line
		}
	}
	return entries
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func tidy(line string) string { return strings.Join(strings.Fields(line), " ") }
