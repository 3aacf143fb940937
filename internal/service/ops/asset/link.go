package asset

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	linkPath = "/api/v1/asset-links/"
	// A preview's link stays the same for this long, so that a browser can keep the file, and then works for as long again.
	previewPeriod = 10 * time.Minute
)

// errLink does not say which cause applies, since whoever holds a link need not be the merchant.
var errLink = problem.Define(problem.NotFound, "link_invalid",
	"this link has expired or is incomplete, or its file was deleted", "链接已过期或不完整，或文件已被删除")

// Link lets anyone who has it read an asset for a time.
type Link struct {
	URL       string    `json:"url"`
	Path      string    `json:"path" doc:"The URL without the server's public URL before it."`
	ExpiresAt time.Time `json:"expires_at"`
}

// Link returns a link to an asset.
func (s *Service) Link(ctx context.Context, by access.Grant, id ident.ID, ttl time.Duration) (Link, error) {
	if _, err := s.Get(ctx, by.Merchant, id); err != nil {
		return Link{}, err
	}
	until := s.deps.Clock().UTC().Add(ttl + time.Second - 1).Truncate(time.Second) // A token counts whole seconds.
	path := s.sign(by, id, until)
	return Link{URL: s.deps.PublicURL + path, Path: path, ExpiresAt: until}, nil
}

// PreviewPath returns the path of a link for showing an asset.
func (s *Service) PreviewPath(by access.Grant, id ident.ID) string {
	return s.sign(by, id, s.deps.Clock().Truncate(previewPeriod).Add(2*previewPeriod))
}

func (s *Service) sign(by access.Grant, id ident.ID, until time.Time) string {
	return linkPath + s.deps.Links.Sign(by.Encode(id.String()), until)
}

// Opened is an asset's content, which the caller must close.
type Opened struct {
	Asset
	io.ReadSeekCloser
	// CacheTTL is how long a browser may show the content without asking again.
	CacheTTL time.Duration
}

// Open verifies the last part of a link's path, and opens its asset.
func (s *Service) Open(ctx context.Context, signed string) (Opened, error) {
	now := s.deps.Clock()
	subject, until, ok := s.deps.Links.Verify(signed, now)
	if !ok {
		return Opened{}, errLink.New()
	}
	by, id, ok, err := s.deps.CheckGrant.Verify(ctx, subject)
	if !ok {
		return Opened{}, cmp.Or[error](err, errLink.New())
	}
	opened, err := s.Content(ctx, by.Merchant, ident.Parse(id))
	if errors.Is(err, errNotFound) {
		return Opened{}, errLink.New()
	}
	opened.CacheTTL = min(until.Sub(now), previewPeriod)
	return opened, err
}
