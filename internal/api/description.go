package api

import (
	"cmp"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
)

// OpenAPI returns the description of every route, which needs no running service.
func OpenAPI(version string) ([]byte, error) { return describe(version).MarshalJSON() }

func describe(version string) *huma.OpenAPI {
	router := rest.NewRouter(http.NewServeMux(), newConfig(version), rest.Deps{DescribeResponses: true})
	registerRoutes(router, Deps{})
	return router.OpenAPI()
}

// serveDescription builds the description on the first request for it.
func serveDescription(router *rest.Router, version string) http.HandlerFunc {
	build := sync.OnceValues(func() ([]byte, error) { return OpenAPI(version) })
	return func(w http.ResponseWriter, r *http.Request) {
		description, err := build()
		if err != nil {
			router.WriteError(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "application/openapi+json")
		_, _ = w.Write(description)
	}
}

func newConfig(version string) huma.Config {
	config := huma.DefaultConfig("Hongyan", version)
	config.Info.Description = "SMS campaigns in which every recipient is accounted for, and no crash sends a message twice."
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	return config
}

// fullNames maps the name of a Go type to the name of its schema, where they differ. A schema's name never changes once
// released, and it must be clear without a package's name, as it is in a generated client.
var fullNames = map[string]string{
	"Counts":     "MessageCounts",
	"Failure":    "ProblemSummary",
	"Field":      "ChannelField",
	"IssuedKey":  "IssuedAPIKey",
	"Kind":       "ChannelKind",
	"Link":       "Invitation",
	"NewAction":  "NewChaseAction",
	"NewKey":     "NewAPIKey",
	"Preflight":  "CampaignStatement",
	"SyncResult": "BindingSyncResult",
	"ReplyFault": "ChannelDeafness",
	"Pull":       "ChannelPull",
	"TestResult": "ChannelTestResult",
	"Warning":    "WordingWarning",

	"ChannelWithoutReplies": "UnheardChannel",
	"PreflightCost":         "StatementCost",
	"PreflightSample":       "StatementSample",
}

// schemaName applies fullNames, and names a page of customers CustomerPage instead of OfCustomer.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	if strings.HasPrefix(t.Name(), "Of[") {
		item := strings.TrimPrefix(name, "Of")
		return cmp.Or(fullNames[item], item) + "Page"
	}
	return cmp.Or(fullNames[name], name)
}
