package api

import (
	"cmp"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

// OpenAPI returns the description of every route, which needs no running service.
func OpenAPI(version string) ([]byte, error) {
	return newServer(Deps{Version: version}, true).huma.OpenAPI().MarshalJSON()
}

func (s *server) serveDescription() http.HandlerFunc {
	described := sync.OnceValues(func() ([]byte, error) { return OpenAPI(s.Version) })
	return func(w http.ResponseWriter, r *http.Request) {
		description, err := described()
		if err != nil {
			s.writeError(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "application/openapi+json")
		_, _ = w.Write(description)
	}
}

// describeAnswer gives a route the schema of its answer. Serving needs none of those, and they weigh megabytes.
func (s *server) describeAnswer(op *huma.Operation, body reflect.Type) {
	if s.describing {
		schema := s.huma.OpenAPI().Components.Schemas.Schema(body, true, "")
		op.Responses = map[string]*huma.Response{strconv.Itoa(op.DefaultStatus): {Content: map[string]*huma.MediaType{jsonType: {Schema: schema}}}}
	}
}

func describe(version string) huma.Config {
	config := huma.DefaultConfig("Hongyan", version)
	config.Info.Description = "SMS campaigns in which every recipient is accounted for, and no crash sends a message twice."
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		keyScheme:   {Type: "http", Scheme: "bearer"},
		loginScheme: {Type: "apiKey", In: "cookie", Name: loginCookie, Description: "The console's login. A change also needs " + csrfHeader + "."},
	}
	return config
}

// fullNames are for the types whose own names say too little without their packages, as in a generated client.
var fullNames = map[string]string{
	"Counts":     "MessageCounts",
	"Failure":    "ProblemSummary",
	"Field":      "ChannelField",
	"IssuedKey":  "IssuedAPIKey",
	"Kind":       "ChannelKind",
	"Link":       "Invitation",
	"NewAction":  "NewChaseAction",
	"NewKey":     "NewAPIKey",
	"Statement":  "CampaignStatement",
	"Synced":     "BindingSyncResult",
	"Deafness":   "ChannelDeafness",
	"Pull":       "ChannelPull",
	"TestResult": "ChannelTestResult",
	"Warning":    "WordingWarning",
	"Words":      "BilingualText",
}

// schemaName calls a page of customers CustomerPage instead of OfCustomer.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	if strings.HasPrefix(t.Name(), "Of[") {
		item := strings.TrimPrefix(name, "Of")
		return cmp.Or(fullNames[item], item) + "Page"
	}
	return cmp.Or(fullNames[name], name)
}
