package importapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/imports"
)

// KindFinder asks one service, on whichever node, for the kind of an import. It returns a problem of the kind NotFound if
// the import is not that service's.
type KindFinder func(ctx context.Context, merchant ident.Merchant, id ident.ID) (string, error)

// findKind asks each service in turn, because an ID does not show which has the import. An unreachable service matters
// only if no other has it: the result is then that service's error, and not "not found".
func (h *handlers) findKind(ctx context.Context, merchant ident.Merchant, id ident.ID) (string, error) {
	var notFound, failure error
	for _, find := range h.KindFinders {
		name, err := find(ctx, merchant, id)
		switch {
		case err == nil:
			return name, nil
		case isNotFound(err):
			notFound = err
		default:
			failure = cmp.Or(failure, err)
		}
	}
	return "", cmp.Or(failure, notFound)
}

func isNotFound(err error) bool {
	cause := problem.From(err)
	return cause != nil && cause.Kind == problem.NotFound
}

// findImporter returns the importer of an existing import, if the caller has a permission for its kind.
func (h *handlers) findImporter(ctx context.Context, c rest.Caller, id rest.TextID, needed permission) (importer, error) {
	name, err := h.findKind(ctx, c.Merchant.ID, id.Parse())
	if err != nil {
		return nil, err
	}
	return h.authorize(c, name, needed)
}

// locate returns the service that answers a request, by the import's ID or else by the parameter kind. A request with an
// unknown ID or kind goes to the default kind's service, to be checked and refused there like any other.
func (h *handlers) locate(w http.ResponseWriter, r *http.Request) (string, error) {
	name := r.URL.Query().Get("kind")
	if id := rest.TextID(r.PathValue("id")); id != "" {
		c, err := h.router.Authenticate(w, r)
		if err != nil {
			return "", err
		}
		name, err = h.findKind(r.Context(), c.Merchant.ID, id.Parse())
		if err != nil && !isNotFound(err) {
			return "", err
		}
	}
	return cmp.Or(kinds[name].service, kinds[imports.Kind].service), nil
}
