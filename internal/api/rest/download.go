package rest

import (
	"io"
	"mime"
	"net/http"
	"path"

	"github.com/danielgtaylor/huma/v2"
)

// The content types of files.
const (
	BinaryType = "application/octet-stream"
	CSVType    = "text/csv; charset=utf-8"
	XLSXType   = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	jsonType   = "application/json"
)

// WithDownload describes the route's response as a file of one of these types.
func (op Op) WithDownload(contentTypes ...string) Op {
	file := &huma.Response{Description: "The file", Content: map[string]*huma.MediaType{}}
	for _, contentType := range contentTypes {
		file.Content[contentType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	}
	op.Responses = map[string]*huma.Response{"200": file}
	return op
}

// Download streams a table. A failure aborts the connection, so that no client takes a part of the file for all of it.
func (rt *Router) Download(filename string, write func(io.Writer) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(response huma.Context) {
		SetTableHeaders(response, filename)
		if err := write(response.BodyWriter()); err != nil {
			_ = rt.toProblem(response.Context(), err) // This only logs the error. It is too late to send it.
			panic(http.ErrAbortHandler)
		}
	}}
}

// SetTableHeaders sets the headers of a CSV or xlsx file that the browser is to save.
func SetTableHeaders(response huma.Context, filename string) {
	contentType := CSVType
	if path.Ext(filename) == ".xlsx" {
		contentType = XLSXType
	}
	response.SetHeader("Content-Type", contentType)
	response.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
	response.SetHeader("Cache-Control", "no-store")
}
