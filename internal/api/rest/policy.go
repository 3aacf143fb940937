package rest

import (
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

// The names of the security schemes in the OpenAPI description.
const (
	keyScheme   = "apiKey"
	loginScheme = "login"
)

var (
	errMissingScope  = problem.Define(problem.Forbidden, "forbidden", "your role or key does not allow this", "您的角色或密钥没有此权限")
	errUsersOnly     = problem.Define(problem.Forbidden, "forbidden", "this is for a signed-in user, not an API key", "此操作仅限已登录的用户，不能使用 API 密钥")
	errMerchantsOnly = problem.Define(problem.Forbidden, "forbidden", "this is for merchants, and an administrator has none", "此操作仅限商户，平台管理员无法执行")
	errNotApproved   = problem.Define(problem.Forbidden, "merchant_not_approved", "the merchant has not been approved", "商户尚未通过审核")

	// ErrSuspended refuses to send for a suspended merchant. Its argument is the reason for the suspension.
	ErrSuspended = problem.Define(problem.Forbidden, "merchant_suspended", "the merchant is suspended and cannot send: %s", "商户已被暂停，无法发送：%s")
)

// MissingScope returns the error for a caller who lacks a scope.
func MissingScope(scope access.Scope) error {
	return errMissingScope.New().WithHint("it needs the scope %s", scope)
}

// policy says who may call a route.
type policy struct {
	scopes access.Scopes
	// alternative is set by Op.WithAlternativeScopes.
	alternative access.Scopes
	// ownAccount is set by Op.ForOwnAccount.
	ownAccount bool
}

// forMerchant reports whether the route works on a merchant's data, and not on the platform or the user's own account.
func (p policy) forMerchant() bool {
	return !p.ownAccount && !slices.Contains(p.scopes, access.Administer)
}

func (p policy) authorize(c Caller) error {
	missing := c.Scopes.FirstMissing(p.scopes)
	hasAlternative := p.alternative != nil && c.Scopes.FirstMissing(p.alternative) == ""
	switch {
	case p.ownAccount && c.Actor.Kind != access.User:
		return errUsersOnly.New()
	case missing != "" && !hasAlternative:
		return MissingScope(missing)
	case !p.forMerchant():
		return nil
	case c.Merchant.ID == account.Platform:
		return errMerchantsOnly.New()
	case c.Merchant.State == merchant.Applied || c.Merchant.State == merchant.Refused:
		return errNotApproved.New()
	case c.Merchant.State == merchant.Suspended && p.scopes.CanSend():
		return ErrSuspended.New(c.Merchant.StateReason)
	}
	return nil
}

// admittedBy returns the set of scopes that an authorized caller satisfied.
func (p policy) admittedBy(c Caller) access.Scopes {
	if c.Scopes.FirstMissing(p.scopes) != "" {
		return p.alternative
	}
	return p.scopes
}

// security returns the route's OpenAPI security requirements, any one of which admits a caller.
func (p policy) security() []map[string][]string {
	sets := []access.Scopes{p.scopes}
	if p.alternative != nil {
		sets = append(sets, p.alternative)
	}
	var requirements []map[string][]string
	for _, set := range sets {
		names := xslices.Map(set, func(scope access.Scope) string { return string(scope) })
		if p.forMerchant() {
			requirements = append(requirements, map[string][]string{keyScheme: names})
		}
		requirements = append(requirements, map[string][]string{loginScheme: names})
	}
	return requirements
}

func securitySchemes() map[string]*huma.SecurityScheme {
	return map[string]*huma.SecurityScheme{
		keyScheme:   {Type: "http", Scheme: "bearer"},
		loginScheme: {Type: "apiKey", In: "cookie", Name: loginCookieName, Description: "The console's login. A change also needs " + csrfHeader + "."},
	}
}
