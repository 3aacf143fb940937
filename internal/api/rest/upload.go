package rest

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

const (
	// An upload may take any time, as long as no pause in it is longer than uploadIdleTimeout.
	uploadIdleTimeout = time.Minute
	// multipartOverheadBytes allows for the boundaries and headers around a file.
	multipartOverheadBytes = 16 << 10
)

var (
	errUploadIncomplete = problem.Define(problem.Invalid, "upload_incomplete", "the upload broke off; send the file again", "上传中断，请重新上传")
	errMultipart        = problem.Define(problem.Invalid, "invalid_multipart",
		"a multipart upload has the one field file; options go in the query", "multipart 上传只能有一个名为 file 的字段；选项请写在查询参数中")
)

// Upload is the part of a route's input that is a file: the whole body, or the multipart field "file". It is not a Body
// field, which huma would hold in memory and allow only five seconds to arrive.
type Upload struct {
	request  *http.Request
	response http.ResponseWriter
}

// Resolve implements huma.Resolver.
func (u *Upload) Resolve(request huma.Context) []error {
	u.request, u.response = humago.Unwrap(request)
	return nil
}

// DescribeUpload adds the request body to the description of a POST route whose input has an Upload, and returns that
// description. Call it after the route is registered: huma reads the body of a route that is registered with one.
func (rt *Router) DescribeUpload(op Op) *huma.Operation {
	file := &huma.Schema{Type: huma.TypeString, Format: "binary"}
	form := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{"file": file}, Required: []string{"file"}}
	item := rt.OpenAPI().Paths[op.Path]
	described := *item.Post
	described.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		BinaryType: {Schema: file}, "multipart/form-data": {Schema: form},
	}}
	item.Post = &described
	return &described
}

// Query returns the query of the request that carries the file.
func (u *Upload) Query() url.Values { return u.request.URL.Query() }

// Exceeds reports whether the request's Content-Length shows that the file has more than maxBytes.
func (u *Upload) Exceeds(maxBytes int64) bool {
	return u.request.ContentLength > maxBytes+multipartOverheadBytes
}

// Open returns the file as a stream. Only a multipart upload has a filename.
func (u *Upload) Open() (content io.Reader, filename string, err error) {
	if u.Exceeds(sheet.MaxFileBytes) {
		return nil, "", sheet.ErrFileTooLarge.New(sheet.MaxFileBytes >> 20)
	}
	body := &uploadReader{content: u.request.Body, connection: http.NewResponseController(u.response)}
	if !strings.HasPrefix(strings.ToLower(u.request.Header.Get("Content-Type")), "multipart/") {
		return body, "", nil
	}
	body.extendDeadline()
	body.form, err = u.request.MultipartReader()
	if err != nil {
		return nil, "", errMultipart.New()
	}
	part, err := body.form.NextPart()
	if err != nil || part.FormName() != "file" {
		return nil, "", errMultipart.New()
	}
	body.content = part
	return body, part.FileName(), nil
}

// uploadReader reads a file under the idle timeout.
type uploadReader struct {
	content io.Reader
	// form is nil unless the upload is multipart.
	form       *multipart.Reader
	connection *http.ResponseController
}

func (r *uploadReader) extendDeadline() {
	_ = r.connection.SetReadDeadline(time.Now().Add(uploadIdleTimeout))
}

func (r *uploadReader) Read(into []byte) (int, error) {
	r.extendDeadline()
	read, err := r.content.Read(into)
	switch {
	case err == nil:
		return read, nil
	case !errors.Is(err, io.EOF):
		return read, errUploadIncomplete.New()
	case r.form != nil: // A field after the file, such as dry_run, must not be ignored silently.
		if _, err := r.form.NextPart(); !errors.Is(err, io.EOF) {
			return read, errMultipart.New()
		}
	}
	_ = r.connection.SetReadDeadline(time.Time{}) // The deadline would cancel a request that waits for its import to end.
	return read, io.EOF
}
