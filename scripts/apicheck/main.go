// Command apicheck fails if docs/openapi.json would break a program that was written against the last release, unless
// the break is accepted and the changelog tells users what to do. Run it in the repository's root.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	oasdiff = "github.com/oasdiff/oasdiff@v1.46.0"

	currentFile   = "docs/openapi.json"
	changelogFile = "CHANGELOG.md"
	releasedFile  = "scripts/apicheck/released.json"
	acceptedFile  = "scripts/apicheck/accepted-breaks.txt"
	// By these levels an answer may gain fields and states, and may lose none. Defaults and operation IDs may not change.
	levelsFile = "scripts/apicheck/levels.txt"
)

func main() {
	if err := run(context.Background(), "."); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, root string) error {
	list, listErr := os.ReadFile(filepath.Join(root, acceptedFile))
	changelog, changelogErr := os.ReadFile(filepath.Join(root, changelogFile))
	breaks, err := findBreaks(ctx, root)
	if err := errors.Join(listErr, changelogErr, err); err != nil {
		return err
	}
	return check(breaks, string(list), string(changelog))
}

// findBreaks returns a line for each.
func findBreaks(ctx context.Context, root string) (breaks []string, err error) {
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, "go", "run", oasdiff, "breaking", "--format", "json", "--severity-levels", levelsFile, releasedFile, currentFile)
	command.Dir, command.Stderr = root, &complaints
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("oasdiff: %w\n%s", err, &complaints)
	}
	var changes []struct{ Operation, Path, Text string }
	if err := json.Unmarshal(output, &changes); err != nil {
		return nil, fmt.Errorf("oasdiff's answer: %w", err)
	}
	for _, change := range changes {
		breaks = append(breaks, tidy(change.Operation+" "+change.Path+": "+change.Text))
	}
	return breaks, nil
}
