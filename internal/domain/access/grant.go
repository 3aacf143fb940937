package access

import (
	"context"
	"fmt"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

// Grant is the right by which somebody made a link that needs no login. The link lasts no longer than that right.
type Grant struct {
	Merchant ident.Merchant
	// Kind and Maker are those of an Actor.
	Kind    string
	Creator ident.ID
	Needs   Scopes
}

// GrantChecker reports whether a grant's maker is still there, and still has its scopes.
type GrantChecker func(context.Context, Grant) (bool, error)

// Encode joins the grant to the rest of what a link signs.
func (g Grant) Encode(rest string) string {
	needs := xslices.Map(g.Needs, func(scope Scope) string { return string(scope) })
	return fmt.Sprintf("%s|%s|%s|%s|%s", g.Merchant, g.Kind, g.Creator, strings.Join(needs, ","), rest)
}

// Verify reads what Grant.Before wrote, and reports whether its grant stands.
func (stands GrantChecker) Verify(ctx context.Context, signed string) (g Grant, rest string, ok bool, err error) {
	const fields = 5
	parts := strings.SplitN(signed, "|", fields)
	if len(parts) < fields {
		return g, "", false, nil
	}
	needs := xslices.Map(strings.Split(parts[3], ","), func(name string) Scope { return Scope(name) })
	g = Grant{Merchant: ident.Merchant(ident.Parse(parts[0])), Kind: parts[1], Creator: ident.Parse(parts[2]), Needs: needs}
	ok, err = stands(ctx, g)
	return g, parts[4], ok, err
}
