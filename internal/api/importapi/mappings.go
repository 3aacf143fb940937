package importapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/imports"
)

// ImportMappingFields is the writable fields of a mapping.
type ImportMappingFields struct {
	Name string `json:"name" maxLength:"100" doc:"Unique, in any letter case."`
	Kind string `json:"kind,omitempty" enum:"customers" default:"customers"`
	imports.Reading
}

func (f ImportMappingFields) mapping(id ident.ID) imports.Mapping {
	return imports.Mapping{ID: id, Name: f.Name, Kind: f.Kind, ImportReading: f.Reading}
}

func (h *handlers) importMappingRoutes() {
	rest.Route(h.router, rest.Operation("POST /import-mappings", "create-import-mapping", "Create an import mapping", http.StatusCreated, access.WriteCustomers),
		func(ctx context.Context, c rest.Caller, in *rest.WithBody[ImportMappingFields]) (imports.Mapping, error) {
			return h.Customer.Imports.SaveMapping(ctx, c.Merchant.ID, in.Body.mapping(0))
		})
	rest.Route(h.router, rest.Operation("GET /import-mappings", "list-import-mappings", "List import mappings", http.StatusOK, access.ReadCustomers),
		rest.OnPage(h.Customer.Imports.Mappings))
	rest.Route(h.router, rest.Operation("GET /import-mappings/{id}", "get-import-mapping", "Get an import mapping", http.StatusOK, access.ReadCustomers),
		rest.OnID(h.Customer.Imports.Mapping))
	rest.Route(h.router, rest.Operation("PUT /import-mappings/{id}", "replace-import-mapping", "Replace an import mapping", http.StatusOK, access.WriteCustomers),
		func(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[ImportMappingFields]) (imports.Mapping, error) {
			return h.Customer.Imports.SaveMapping(ctx, c.Merchant.ID, in.Body.mapping(in.ID.Parse()))
		})
	rest.Route(h.router, rest.Operation("DELETE /import-mappings/{id}", "delete-import-mapping", "Delete an import mapping", http.StatusOK, access.WriteCustomers),
		rest.OnID(h.Customer.Imports.DeleteMapping))
}
