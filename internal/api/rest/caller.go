package rest

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

// Caller is the user or the API key that made a request.
type Caller struct {
	// Merchant is zero for an administrator.
	Merchant merchant.Merchant
	Actor    access.Actor
	Scopes   access.Scopes
	// Login is zero for an API key.
	Login account.Login
	// Masked is set if the response must hold no whole phone number.
	Masked bool
	// admittedBy is the scopes by which the route admitted the caller.
	admittedBy access.Scopes
}

type callerKey struct{}

// callerOf returns the zero Caller on a public route.
func callerOf(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}

// Authorize applies the checks of a route that needs these scopes. It is for a handler whose scopes depend on its input.
func (c Caller) Authorize(scopes ...access.Scope) error { return policy{scopes: scopes}.authorize(c) }

// Grant returns the authority for a link that stops working when the caller is removed, or loses one of the scopes.
func (c Caller) Grant(scopes ...access.Scope) access.Grant {
	return access.Grant{Merchant: c.Merchant.ID, Kind: c.Actor.Kind, Creator: c.Actor.ID, Needs: scopes}
}

// ParsePhone parses the input named phone, in the region of the caller's merchant.
func (c Caller) ParsePhone(text string) (phone.Number, error) {
	number, err := phone.Parse(text, c.Merchant.Region)
	return number, problem.In("phone", err)
}

// ParseOptionalPhone is ParsePhone for an input that may be empty, and may come from a query.
func (c Caller) ParseOptionalPhone(text string) (phone.Number, error) {
	if text == "" {
		return "", nil
	}
	number, err := c.ParsePhone(text)
	if err != nil && text[0] == ' ' { // A + that was not escaped in a query arrives as a space.
		return c.ParsePhone("+" + text[1:])
	}
	return number, err
}
