package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	separatorSampleBytes = 64 << 10
	separatorSampleRows  = 100
)

var (
	// Of separators that fit equally well, the first is taken.
	separators    = []string{",", "\t", ";", "|", "，"}
	separatorLine = regexp.MustCompile(`^"?(?i:sep)=(.)"?[,;\t]*(?:\r|\n|$)`)
)

func (t *Table) openText(file io.ReaderAt, size int64) error {
	decoded, err := t.decode(file, size, "")
	if err != nil {
		return err
	}
	text := bufio.NewReaderSize(decoded, separatorSampleBytes)
	start, err := text.Peek(separatorSampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if isBinary(start) {
		return errNotATable.New()
	}
	declared := separatorLine.FindSubmatch(start)
	if declared != nil {
		t.separator = string(declared[1])
	} else {
		t.separator = t.likeliestSeparator(start)
	}
	source := t.newDelimited(text, t.separator)
	t.source = source
	if declared == nil {
		return nil
	}
	_, err = source.next()
	return err
}

// isBinary reports whether a file has too many control characters to be text. It allows for the few NULs that
// fixed-width exports leave.
func isBinary(start []byte) bool {
	control := count(start, func(b byte) bool { return b < ' ' && !strings.ContainsRune("\t\n\r", rune(b)) })
	return control > 8 && control*16 > len(start)
}

// likeliestSeparator tries each separator on the start of the file. It picks the one that gives the most rows with a
// known header or a key, and among those the one that gives the most rows of equal width.
func (t *Table) likeliestSeparator(start []byte) string {
	type trial struct {
		separator           string
		landmarks, evenRows int
	}
	candidates := candidateSeparators(start)
	trials := make([]trial, len(candidates))
	for i, separator := range candidates {
		trials[i].separator = separator
		rows, _ := readSample(t.newDelimited(bytes.NewReader(start), separator), separatorSampleRows) // The real reading reports it.
		for _, row := range rows {
			cells := row.Cells[:min(len(row.Cells), MaxColumns)]
			if slices.ContainsFunc(cells, t.landmarks.IsKey) || slices.ContainsFunc(cells, t.landmarks.IsHeader) {
				trials[i].landmarks++
			}
		}
		if width, times := commonWidth(rows); width > 1 {
			trials[i].evenRows = times
		}
	}
	return slices.MaxFunc(trials, func(a, b trial) int {
		return cmp.Or(a.landmarks-b.landmarks, a.evenRows-b.evenRows)
	}).separator
}

// candidateSeparators returns the separators worth trying. Of those that the text lacks it keeps only the first, since
// they all read the text as one column.
func candidateSeparators(text []byte) (candidates []string) {
	oneColumn := false
	for _, separator := range separators {
		lacks := !bytes.Contains(text, []byte(separator))
		if !lacks || !oneColumn {
			candidates = append(candidates, separator)
		}
		oneColumn = oneColumn || lacks
	}
	return candidates
}
