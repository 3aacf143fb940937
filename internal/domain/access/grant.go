package access

import (
	"context"
	"fmt"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

// Grant records who created a link that needs no login, and which scopes that required. The link works only while its
// creator still has those scopes.
type Grant struct {
	Merchant ident.Merchant
	// Kind and Creator are the Kind and ID of the Actor who created the link.
	Kind    string
	Creator ident.ID
	Needs   Scopes
}

// GrantChecker reports whether a grant's creator still exists and still has the needed scopes.
type GrantChecker func(context.Context, Grant) (bool, error)

// Encode returns the subject that a link signs: the grant, followed by rest.
func (g Grant) Encode(rest string) string {
	needs := xslices.Map(g.Needs, func(scope Scope) string { return string(scope) })
	return fmt.Sprintf("%s|%s|%s|%s|%s", g.Merchant, g.Kind, g.Creator, strings.Join(needs, ","), rest)
}

// Verify parses a subject from Grant.Encode, and reports whether the grant is still valid.
func (check GrantChecker) Verify(ctx context.Context, signed string) (g Grant, rest string, ok bool, err error) {
	const fields = 5
	parts := strings.SplitN(signed, "|", fields)
	if len(parts) < fields {
		return g, "", false, nil
	}
	needs := xslices.Map(strings.Split(parts[3], ","), func(name string) Scope { return Scope(name) })
	g = Grant{Merchant: ident.Merchant(ident.Parse(parts[0])), Kind: parts[1], Creator: ident.Parse(parts[2]), Needs: needs}
	ok, err = check(ctx, g)
	return g, parts[4], ok, err
}
