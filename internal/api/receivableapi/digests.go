package receivableapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
)

// DigestRetry is the response to a retry of the waiting digests. The retry continues in the background.
type DigestRetry struct{}

// DigestLink is the secret in the fragment of a digest's link.
type DigestLink struct {
	Secret string `json:"secret" maxLength:"1000"`
}

// DigestLinkAction is what a link's holder did about one receivable.
type DigestLinkAction struct {
	DigestLink
	ReceivableID ident.ID `json:"receivable_id"`
	chase.NewAction
}

func (h *handlers) digestRoutes() {
	rest.Route(h.router, rest.Operation("GET /receivables/digests", "list-digests", "List digests", http.StatusOK, access.ReadReceivables),
		h.listDigests)
	rest.Route(h.router, rest.Operation("GET /receivables/digests/{id}/text", "read-digest", "Read a digest", http.StatusOK, access.ReadReceivables),
		h.readDigest)
	rest.Route(h.router, rest.Operation("POST /receivables/digests/retry", "retry-waiting-digests", "Retry waiting digests",
		http.StatusAccepted, access.WriteReceivables),
		h.retryWaitingDigests)
	rest.PublicRoute(h.router, rest.Operation("POST /digest-links/read", "read-digest-by-its-link", "Read a digest by its link", http.StatusOK),
		h.readDigestByLink)
	rest.PublicRoute(h.router, rest.Operation("POST /digest-links/actions", "act-by-digest-link", "Act by a digest's link", http.StatusCreated),
		h.actByDigestLink)
}

func (h *handlers) listDigests(ctx context.Context, c rest.Caller, in *chase.DigestFilter) (page.Of[chase.Digest], error) {
	return h.Receivable.Chasing.Digests(ctx, merchantOf(c), *in)
}

func (h *handlers) readDigest(ctx context.Context, c rest.Caller, in *rest.ByID) (chase.DigestText, error) {
	return h.Receivable.Chasing.Read(ctx, merchantOf(c), in.ID.Parse())
}

func (h *handlers) retryWaitingDigests(ctx context.Context, c rest.Caller, _ *struct{}) (DigestRetry, error) {
	return DigestRetry{}, h.Receivable.Chasing.RetryWaiting(ctx, c.Merchant.ID)
}

func (h *handlers) readDigestByLink(ctx context.Context, in *rest.WithBody[DigestLink]) (*rest.WithBody[chase.DigestText], error) {
	text, err := h.Receivable.Chasing.ReadByLink(ctx, in.Body.Secret)
	return &rest.WithBody[chase.DigestText]{Body: text}, err
}

func (h *handlers) actByDigestLink(ctx context.Context, in *rest.WithBody[DigestLinkAction]) (*rest.WithBody[chase.TimelineEntry], error) {
	entry, err := h.Receivable.Chasing.ActByLink(ctx, in.Body.Secret, in.Body.ReceivableID, in.Body.NewAction)
	return &rest.WithBody[chase.TimelineEntry]{Body: entry}, err
}
