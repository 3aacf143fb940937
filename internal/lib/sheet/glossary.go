package sheet

import (
	"io"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Format begins a table, as NewCSV does.
type Format = func(out io.Writer, headers []string) (Writer, error)

// Words is a text in English, and then in Chinese.
type Words [2]string

func (w Words) in(language problem.Language) string {
	if language == problem.Chinese {
		return w[1]
	}
	return w[0]
}

// Glossary translates the headers and values of an export. A key is a header, such as "state", or a header and one of
// its column's values, such as "state=failed". Anything without an entry is written unchanged.
type Glossary map[string]Words

// In returns a format that writes the glossary's words, or format itself if no language is given.
func (g Glossary) In(language problem.Language, format Format) Format {
	if language == "" {
		return format
	}
	return func(out io.Writer, headers []string) (Writer, error) {
		titles := slices.Clone(headers)
		for i, header := range headers {
			words, known := g[header]
			// Two columns of one name would not import again.
			taken := func(other string) bool { return other != header && strings.EqualFold(other, words.in(language)) }
			if known && !slices.ContainsFunc(headers, taken) {
				titles[i] = words.in(language)
			}
		}
		values := map[int]map[string]string{}
		for key, words := range g {
			header, value, isValue := strings.Cut(key, "=")
			if column := slices.Index(headers, header); isValue && column >= 0 {
				if values[column] == nil {
					values[column] = map[string]string{}
				}
				values[column][value] = words.in(language)
			}
		}
		table, err := format(out, titles)
		return &translator{Writer: table, values: values}, err
	}
}

type translator struct {
	Writer
	// values has the words for the values of some columns.
	values map[int]map[string]string
	row    []any
}

func (t *translator) Write(cells ...any) error {
	t.row = append(t.row[:0], cells...)
	for column, words := range t.values {
		if value, isText := t.row[column].(string); isText && words[value] != "" {
			t.row[column] = words[value]
		}
	}
	return t.Writer.Write(t.row...)
}
