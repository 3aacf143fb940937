package api

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

const (
	// An upload may take any time, but not fall silent for longer than this.
	uploadSilence = time.Minute
	// What multipart adds around a file.
	envelopeBytes = 16 << 10
)

var (
	errUploadCut = problem.Define(problem.Invalid, "upload_incomplete", "the upload broke off; send the file again", "上传中断，请重新上传")
	errMultipart = problem.Define(problem.Invalid, "invalid_multipart",
		"a multipart upload has the one field file; options go in the query", "multipart 上传只能有一个名为 file 的字段；选项请写在查询参数中")
)

// Upload is the part of a route's input that is a file: the whole body, or the multipart field "file". It is no Body
// field, which huma would hold in memory and give five seconds to arrive.
type Upload struct {
	request *http.Request
	answer  http.ResponseWriter
}

// Resolve implements huma.Resolver.
func (u *Upload) Resolve(request huma.Context) []error {
	u.request, u.answer = humago.Unwrap(request)
	return nil
}

// describeUpload completes a POST route whose input has an Upload, and returns it. Told of the body before the route is
// registered, huma would read it.
func (s *server) describeUpload(op huma.Operation) *huma.Operation {
	file := &huma.Schema{Type: huma.TypeString, Format: "binary"}
	form := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{"file": file}, Required: []string{"file"}}
	described := *s.huma.OpenAPI().Paths[op.Path].Post
	described.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"application/octet-stream": {Schema: file}, "multipart/form-data": {Schema: form},
	}}
	s.huma.OpenAPI().Paths[op.Path].Post = &described
	return &described
}

// exceeds reports whether the request says that its file is larger than a size.
func (u *Upload) exceeds(size int64) bool { return u.request.ContentLength > size+envelopeBytes }

func (u *Upload) open() (content io.Reader, filename string, err error) {
	if u.exceeds(sheet.MaxFileBytes) {
		return nil, "", sheet.ErrFileTooLarge.New(sheet.MaxFileBytes >> 20)
	}
	body := &uploadReader{content: u.request.Body, connection: http.NewResponseController(u.answer)}
	if !strings.HasPrefix(strings.ToLower(u.request.Header.Get("Content-Type")), "multipart/") {
		return body, "", nil
	}
	body.awaitMore()
	if body.form, err = u.request.MultipartReader(); err != nil {
		return nil, "", errMultipart.New()
	}
	part, err := body.form.NextPart()
	if err != nil || part.FormName() != "file" {
		return nil, "", errMultipart.New()
	}
	body.content = part
	return body, part.FileName(), nil
}

type uploadReader struct {
	content    io.Reader
	form       *multipart.Reader
	connection *http.ResponseController
}

func (r *uploadReader) awaitMore() { _ = r.connection.SetReadDeadline(time.Now().Add(uploadSilence)) }

func (r *uploadReader) Read(into []byte) (int, error) {
	r.awaitMore()
	read, err := r.content.Read(into)
	switch {
	case err == nil:
		return read, nil
	case !errors.Is(err, io.EOF):
		return read, errUploadCut.New()
	case r.form != nil: // A field such as dry_run after the file must not go unheeded.
		if _, err := r.form.NextPart(); !errors.Is(err, io.EOF) {
			return read, errMultipart.New()
		}
	}
	_ = r.connection.SetReadDeadline(time.Time{}) // It would cut short a wait for the import.
	return read, io.EOF
}
