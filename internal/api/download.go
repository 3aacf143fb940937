package api

import (
	"io"
	"mime"
	"net/http"
	"path"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

const (
	csvType  = "text/csv; charset=utf-8"
	xlsxType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

// InFormat is the part of a route's input that says how a table is wanted.
type InFormat struct {
	Format string `query:"format" enum:"csv,xlsx" default:"csv"`
	Link   bool   `query:"link" doc:"Store the file, and answer with a link to it that works for an hour."`
	InLanguage
}

// InLanguage is the part of a route's input that asks for a table in words for people.
type InLanguage struct {
	// Accept-Language does not decide it: programs send that for the sake of errors, and rely on the headers.
	Language problem.Language `query:"language" enum:"en,zh" doc:"Write the headers, and values such as states, in words for people."`
}

type rejectsQuery struct {
	ID textID `path:"id"`
	InLanguage
}

// Ticked is the part of an export's input that names its rows.
type Ticked struct {
	IDs []string `query:"ids" maxItems:"250" doc:"Only these, separated by commas."`
}

func (in Ticked) ids() []ident.ID { return xslices.Map(in.IDs, ident.Parse) }

func (in InFormat) writer(words sheet.Glossary) sheet.Format {
	if in.Format == "xlsx" {
		return words.In(in.Language, sheet.NewXLSX)
	}
	return words.In(in.Language, sheet.NewCSV)
}

// withDownload describes a route that answers with a file.
func withDownload(op huma.Operation, contentTypes ...string) huma.Operation {
	file := &huma.Response{Description: "The file", Content: map[string]*huma.MediaType{}}
	for _, contentType := range contentTypes {
		file.Content[contentType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	}
	op.Responses = map[string]*huma.Response{"200": file}
	return op
}

// download streams a file. A failure breaks the connection, so that no client takes a part of the file for all of it.
func (s *server) download(filename string, write func(io.Writer) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(answer huma.Context) {
		describeTable(answer, filename)
		if err := write(answer.BodyWriter()); err != nil {
			_ = s.explain(answer.Context(), err) // For the log: it is too late for an answer.
			panic(http.ErrAbortHandler)
		}
	}}
}

func describeTable(answer huma.Context, filename string) {
	contentType := csvType
	if path.Ext(filename) == ".xlsx" {
		contentType = xlsxType
	}
	answer.SetHeader("Content-Type", contentType)
	answer.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
	answer.SetHeader("Cache-Control", "no-store")
}
