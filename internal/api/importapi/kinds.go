package importapi

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/imports"
	bookimports "github.com/hongyan-sms/hongyan/internal/service/receivable/imports"
)

var errNotForKind = problem.Define(problem.Invalid, "option_not_for_kind", "this means nothing for an import of kind %s", "此选项不适用于 %s 类型的导入")

// OfKind is the part of a route's input that says what a file holds.
type OfKind struct {
	Kind string `query:"kind" enum:"customers,receivables,staff" default:"customers"`
}

// permission is what a route does with an import.
type permission int

const (
	write permission = iota
	read
	readRejects
)

// kind is what the routes need to know about one kind of import.
type kind struct {
	// service is the service that runs the kind's jobs.
	service string
	scopes  map[permission]access.Scopes
	// options lists the kind's query parameters, except those that every kind accepts.
	options []string
	// importer may be called only on a node that hosts the service.
	importer func(Deps) importer
}

// kinds has every kind of import, by name. A new kind must also be added to the enums of OfKind and Import.
var kinds = map[string]kind{
	imports.Kind: {
		service: "customer",
		scopes: map[permission]access.Scopes{
			write: {access.WriteCustomers}, read: {access.ReadCustomers}, readRejects: {access.ReadCustomers, access.ReadPhones},
		},
		options:  strings.Fields("tag replace_tag fill_blanks consent_source consent_at mapping type confirm date_order decimal_mark"),
		importer: customerImporter,
	},
	bookimports.Receivables: {
		service: "receivable",
		scopes: map[permission]access.Scopes{
			write: {access.WriteReceivables}, read: {access.ReadReceivables}, readRejects: {access.ReadReceivables},
		},
		options:  strings.Fields("book mode as_of lines status blank_balance unit currency confirm date_order decimal_mark"),
		importer: bookImporter(bookimports.Receivables),
	},
	bookimports.Staff: {
		service: "receivable",
		scopes: map[permission]access.Scopes{
			write: {access.WriteReceivables}, read: {access.ReadReceivables}, readRejects: {access.ReadReceivables, access.ReadPhones},
		},
		importer: bookImporter(bookimports.Staff),
	},
}

// validateOptions refuses a query parameter that only other kinds accept.
func validateOptions(name string, query url.Values) error {
	for _, option := range slices.Sorted(maps.Keys(query)) {
		if query.Get(option) == "" || slices.Contains(kinds[name].options, option) {
			continue
		}
		for _, other := range kinds {
			if slices.Contains(other.options, option) {
				return errNotForKind.New(name).At(option)
			}
		}
	}
	return nil
}

// operation describes a route that serves every kind. It admits a caller who has the permission for customers or for
// receivables, and every other kind's scopes include one of those two sets. The handler must then call authorize.
func operation(pattern, id, summary string, status int, needed permission, always ...access.Scope) rest.Op {
	op := rest.Operation(pattern, id, summary, status, slices.Concat(kinds[imports.Kind].scopes[needed], always)...)
	return op.WithAlternativeScopes(slices.Concat(kinds[bookimports.Receivables].scopes[needed], always)...)
}

// authorize returns a kind's importer, if the caller has a permission for that kind.
func (h *handlers) authorize(c rest.Caller, name string, needed permission) (importer, error) {
	if lacking := c.Scopes.FirstMissing(kinds[name].scopes[needed]); lacking != "" {
		return nil, rest.MissingScope(lacking)
	}
	return kinds[name].importer(h.Deps), nil
}
