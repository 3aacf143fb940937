package sheet

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var (
	// RejectHeaders come before the file's own in a download of its rejected rows.
	RejectHeaders = []string{"line", "code", "reason"}

	rejectHeadersInChinese = []string{"行号", "错误代码", "原因"}
)

// RejectsIn returns what writes a CSV of rejected rows with its RejectHeaders in a language.
func RejectsIn(language problem.Language, write func(io.Writer) error) func(io.Writer) error {
	if language != problem.Chinese {
		return write
	}
	return func(out io.Writer) error { return write(&retitled{out: out}) }
}

// retitled relies on NewCSV's buffer, whose first write holds the beginning of the header.
type retitled struct {
	out   io.Writer
	begun bool
}

func (r *retitled) Write(piece []byte) (int, error) {
	if r.begun {
		return r.out.Write(piece)
	}
	r.begun = true
	_, err := r.out.Write(bytes.Replace(piece, []byte(strings.Join(RejectHeaders, ",")), []byte(strings.Join(rejectHeadersInChinese, ",")), 1))
	return len(piece), err
}

// withRejectHeaders lets an importer know a mended file of rejects in either language.
func withRejectHeaders(headers []string) []string {
	if own := len(RejectHeaders); len(headers) > own && slices.Equal(headers[:own], rejectHeadersInChinese) {
		return slices.Concat(RejectHeaders, headers[own:])
	}
	return headers
}
