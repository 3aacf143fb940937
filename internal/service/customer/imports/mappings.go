package imports

import (
	"context"
	"errors"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var (
	errNoMapping     = problem.Define(problem.NotFound, "import_mapping_not_found", "there is no such mapping", "映射不存在")
	errMappingExists = problem.Define(problem.Conflict, "import_mapping_exists", "there is already a mapping %q", "映射 %q 已存在")
	errMappingName   = problem.Define(problem.Invalid, "invalid_name", "give the mapping a name", "请填写映射名称")
)

// SaveMapping creates a mapping if m has no ID, and otherwise replaces the mapping with that ID.
func (s *Imports) SaveMapping(ctx context.Context, merchant ident.Merchant, m Mapping) (_ Mapping, err error) {
	m.Name = strings.TrimSpace(m.Name)
	if m.Name == "" {
		return m, errMappingName.New().At("name")
	}
	if err := validateReading(m.ImportReading, "types"); err != nil {
		return m, err
	}
	found := true
	if m.ID == 0 {
		m.ID = ident.New()
		err = store.AddImportMapping(ctx, s.db, merchant, m)
	} else {
		found, err = store.ReplaceImportMapping(ctx, s.db, merchant, m)
	}
	switch {
	case db.IsDuplicate(err):
		return m, errMappingExists.New(m.Name).At("name")
	case err == nil && !found:
		return m, errNoMapping.New()
	}
	return m, err
}

// Mapping returns one mapping.
func (s *Imports) Mapping(ctx context.Context, merchant ident.Merchant, id ident.ID) (Mapping, error) {
	m, err := store.GetImportMapping(ctx, s.db, merchant, id)
	return m, db.OrElse(err, errNoMapping.New())
}

func (s *Imports) findMapping(ctx context.Context, merchant ident.Merchant, nameOrID string) (Mapping, error) {
	m, err := store.ImportMappingByName(ctx, s.db, merchant, nameOrID)
	if errors.Is(err, db.ErrNoRows) {
		return s.Mapping(ctx, merchant, ident.Parse(nameOrID))
	}
	return m, err
}

// Mappings returns a page of mappings, by name.
func (s *Imports) Mappings(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Mapping], error) {
	return page.Read(request, "", func(m Mapping) string { return m.Name }, func(after string, limit int) ([]Mapping, error) {
		return store.ImportMappingsAfter(ctx, s.db, merchant, after, limit)
	})
}

// DeleteMapping deletes a mapping and returns it. Jobs that were started with it have their own copy.
func (s *Imports) DeleteMapping(ctx context.Context, merchant ident.Merchant, id ident.ID) (Mapping, error) {
	m, err := s.Mapping(ctx, merchant, id)
	if err != nil {
		return m, err
	}
	return m, store.DeleteImportMapping(ctx, s.db, merchant, id)
}
