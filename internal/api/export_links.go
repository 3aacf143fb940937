package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/service/ops/export"
)

const jsonType = "application/json"

type exportLink struct {
	Token string `path:"token"`
}

// withExport describes a route that answers with a table, or with a link to it.
func (s *server) withExport(op huma.Operation) huma.Operation {
	op = withDownload(op, csvType, xlsxType)
	link := s.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[export.StoredExport](), true, "")
	op.Responses["200"].Content[jsonType] = &huma.MediaType{Schema: link}
	return op
}

// export streams a table, or stores it and answers with a link.
func (s *server) export(ctx context.Context, c caller, in InFormat, name string, write func(io.Writer) error) (*huma.StreamResponse, error) {
	filename := name + "." + in.Format
	if !in.Link {
		return s.download(filename, write), nil
	}
	stored, err := s.Exports.Store(ctx, c.grant(c.admittedBy...), filename, write)
	return &huma.StreamResponse{Body: func(answer huma.Context) {
		answer.SetHeader("Content-Type", jsonType)
		_ = json.NewEncoder(answer.BodyWriter()).Encode(stored) // It fails only if the caller has gone.
	}}, err
}

func (s *server) exportLinkRoutes() {
	publicRoute(s, withDownload(operation("GET /export-links/{token}", "download-stored-export", "Download a stored export", http.StatusOK), csvType, xlsxType),
		func(ctx context.Context, in *exportLink) (*huma.StreamResponse, error) {
			content, filename, err := s.Exports.Open(ctx, in.Token, time.Now())
			return &huma.StreamResponse{Body: func(answer huma.Context) {
				defer content.Close()
				describeTable(answer, filename)
				answer.SetHeader("ETag", `"stored"`) // A link's file never changes, and a browser resumes only with a validator.
				r, w := humago.Unwrap(answer)
				http.ServeContent(w, r, "", time.Time{}, content)
			}}, err
		})
}
