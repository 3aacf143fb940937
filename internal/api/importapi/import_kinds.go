package importapi

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/imports"
	bookimports "github.com/hongyan-sms/hongyan/internal/service/receivable/imports"
)

var (
	errNotForKind = problem.Define(problem.Invalid, "option_not_for_kind", "this means nothing for an import of kind %s", "此选项不适用于 %s 类型的导入")

	// The options that only some kinds take.
	kindsTaking = map[string][]string{
		"tag": {imports.Kind}, "replace_tag": {imports.Kind}, "fill_blanks": {imports.Kind}, "consent_source": {imports.Kind},
		"consent_at": {imports.Kind}, "mapping": {imports.Kind}, "type": {imports.Kind},
		"book": {bookimports.Receivables}, "mode": {bookimports.Receivables}, "as_of": {bookimports.Receivables}, "lines": {bookimports.Receivables},
		"status": {bookimports.Receivables}, "blank_balance": {bookimports.Receivables}, "unit": {bookimports.Receivables}, "currency": {bookimports.Receivables},
		"confirm": {imports.Kind, bookimports.Receivables}, "date_order": {imports.Kind, bookimports.Receivables}, "decimal_mark": {imports.Kind, bookimports.Receivables},
	}
)

// OfKind is the part of a route's input that says what a file holds.
type OfKind struct {
	Kind string `query:"kind" enum:"customers,receivables,staff" default:"customers"`
}

func (in *importInput) checkOptions() error {
	query := in.Query()
	for _, option := range slices.Sorted(maps.Keys(kindsTaking)) {
		if query.Get(option) != "" && !slices.Contains(kindsTaking[option], in.Kind) {
			return errNotForKind.New(in.Kind).At(option)
		}
	}
	return nil
}

// importNeeds has, for each kind, the scopes that one route needs.
type importNeeds map[string]access.Scopes

var (
	toStartImports = importNeeds{
		imports.Kind: {access.WriteCustomers}, bookimports.Receivables: {access.WriteReceivables}, bookimports.Staff: {access.WriteReceivables},
	}
	toSeeImports = importNeeds{
		imports.Kind: {access.ReadCustomers}, bookimports.Receivables: {access.ReadReceivables}, bookimports.Staff: {access.ReadReceivables},
	}
	toSeeRejects = importNeeds{
		imports.Kind:            {access.ReadCustomers, access.ReadPhones},
		bookimports.Receivables: {access.ReadReceivables},
		bookimports.Staff:       {access.ReadReceivables, access.ReadPhones},
	}
)

// operation lets in whoever may use the route for any kind. Its handler must then call admit with the kind at hand.
func (n importNeeds) operation(pattern, id, summary string, status int, always ...access.Scope) rest.Op {
	op := rest.Operation(pattern, id, summary, status, slices.Concat(n[imports.Kind], always)...)
	return op.WithAlternativeScopes(slices.Concat(n[bookimports.Receivables], always)...)
}

func (n importNeeds) admit(c rest.Caller, kind string) error {
	if lacking := c.Scopes.Lacks(n[kind]); lacking != "" {
		return rest.MissingScope(lacking)
	}
	return nil
}

// rejectsKeeper is either of the services that import.
type rejectsKeeper interface {
	Rejects(ctx context.Context, merchant ident.Merchant, id ident.ID, language problem.Language) (func(io.Writer) error, error)
	RejectedRows(ctx context.Context, merchant ident.Merchant, id ident.ID, request page.Request) (page.Of[sheet.RejectedRow], error)
}

func (h *handlers) keeperOf(job Import) rejectsKeeper {
	if job.Kind == imports.Kind {
		return h.Customer.Imports
	}
	return h.Receivable.Imports
}

// importer is the home of the routes that either service may answer. An ID does not say which has it.
func (h *handlers) importer(w http.ResponseWriter, r *http.Request) (string, error) {
	ofCustomers := cmp.Or(r.URL.Query().Get("kind"), imports.Kind) == imports.Kind
	if id := rest.TextID(r.PathValue("id")); id != "" {
		c, err := h.router.Authenticate(w, r)
		if err != nil {
			return "", err
		}
		if ofCustomers, err = h.HasImport(r.Context(), c.Merchant.ID, id.Parse()); err != nil {
			return "", err
		}
	}
	if ofCustomers {
		return "customer", nil
	}
	return "receivable", nil
}

func (h *handlers) findImport(ctx context.Context, c rest.Caller, id rest.TextID, needs importNeeds) (Import, error) {
	ofCustomers, err := h.HasImport(ctx, c.Merchant.ID, id.Parse())
	if err != nil {
		return Import{}, err
	}
	if ofCustomers {
		job, err := h.Customer.Imports.Get(ctx, c.Merchant.ID, id.Parse())
		return presentImport(ctx, job), cmp.Or(err, needs.admit(c, job.Kind))
	}
	job, err := h.Receivable.Imports.Get(ctx, c.Merchant.ID, id.Parse())
	return presentBookImport(ctx, job), cmp.Or(err, needs.admit(c, job.Kind))
}
