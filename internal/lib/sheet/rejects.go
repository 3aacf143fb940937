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

// RejectsIn wraps a function that writes a CSV of rejected rows, so that its RejectHeaders are in a language.
func RejectsIn(language problem.Language, write func(io.Writer) error) func(io.Writer) error {
	if language != problem.Chinese {
		return write
	}
	return func(out io.Writer) error { return write(&headerTranslator{out: out}) }
}

// headerTranslator translates RejectHeaders in the first write. It relies on NewCSV's buffer, which puts them all in that
// write.
type headerTranslator struct {
	out     io.Writer
	started bool
}

func (r *headerTranslator) Write(piece []byte) (int, error) {
	if r.started {
		return r.out.Write(piece)
	}
	r.started = true
	_, err := r.out.Write(bytes.Replace(piece, []byte(strings.Join(RejectHeaders, ",")), []byte(strings.Join(rejectHeadersInChinese, ",")), 1))
	return len(piece), err
}

// withRejectHeaders translates Chinese reject headers back, so that an importer recognises a corrected file of rejects
// in either language.
func withRejectHeaders(headers []string) []string {
	if own := len(RejectHeaders); len(headers) > own && slices.Equal(headers[:own], rejectHeadersInChinese) {
		return slices.Concat(RejectHeaders, headers[own:])
	}
	return headers
}
