package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/imports"
)

// ImportMappingFields is all of a mapping that can be set.
type ImportMappingFields struct {
	Name string `json:"name" maxLength:"100" doc:"Unique, in any letter case."`
	Kind string `json:"kind,omitempty" enum:"customers" default:"customers"`
	imports.Reading
}

func (f ImportMappingFields) mapping(id ident.ID) imports.Mapping {
	return imports.Mapping{ID: id, Name: f.Name, Kind: f.Kind, ImportReading: f.Reading}
}

func (s *server) importMappingRoutes() {
	route(s, operation("POST /import-mappings", "create-import-mapping", "Create an import mapping", http.StatusCreated, access.WriteCustomers),
		func(ctx context.Context, c caller, in *withBody[ImportMappingFields]) (imports.Mapping, error) {
			return s.Customer.Imports.SaveMapping(ctx, c.Merchant.ID, in.Body.mapping(0))
		})
	route(s, operation("GET /import-mappings", "list-import-mappings", "List import mappings", http.StatusOK, access.ReadCustomers), onPage(s.Customer.Imports.Mappings))
	route(s, operation("GET /import-mappings/{id}", "get-import-mapping", "Get an import mapping", http.StatusOK, access.ReadCustomers), onID(s.Customer.Imports.Mapping))
	route(s, operation("PUT /import-mappings/{id}", "replace-import-mapping", "Replace an import mapping", http.StatusOK, access.WriteCustomers),
		func(ctx context.Context, c caller, in *changeOf[ImportMappingFields]) (imports.Mapping, error) {
			return s.Customer.Imports.SaveMapping(ctx, c.Merchant.ID, in.Body.mapping(in.ID.id()))
		})
	route(s, operation("DELETE /import-mappings/{id}", "delete-import-mapping", "Delete an import mapping", http.StatusOK, access.WriteCustomers), onID(s.Customer.Imports.DeleteMapping))
}
