package api

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// screenGuesses keeps a masked caller from finding the hidden digits by trial. It goes by the request's whole input,
// so that no route can forget it.
func (s *server) screenGuesses(ctx context.Context, op *huma.Operation, in any) error {
	c, _ := ctx.Value(callerKey{}).(caller)
	if !c.masked || !c.couldGuessAt(op.Metadata[gateKey].(*gate)) {
		return nil
	}
	var numbers []phone.Number
	var rules []string
	eachText(reflect.ValueOf(in), "", func(tag reflect.StructTag, text string) {
		name, _, _ := strings.Cut(tag.Get("json"), ",")
		if number, _ := c.optionalPhone(text); number != "" {
			numbers = append(numbers, number)
		} else if tag.Get("query") != "" { // Such as a tag with a number in it.
			numbers = append(numbers, phone.Within(text, c.Merchant.Region)...)
		}
		if (name == "rule" || tag.Get("query") == "rule") && op.Path != prefix+"/rules/convert" { // That reads no customer.
			rules = append(rules, text)
		}
	})
	for _, rule := range rules {
		if err := s.CustomerCalls.AdmitMaskedRule(ctx, c.Merchant.ID, rule); err != nil {
			if cause := problem.From(err); cause != nil {
				return cause.At("rule")
			}
			return err
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	return s.CustomerCalls.AdmitLookups(ctx, c.Merchant.ID, c.Actor.ID, numbers)
}

// couldGuessAt spares a key that is shown no masks. It also spares sending by one that cannot read customers: such a
// key sends to whatever strangers type, and they must not be able to use up the tries of somebody else's number.
func (c caller) couldGuessAt(g *gate) bool {
	if g.needs.Send() {
		return c.Scopes.Has(access.ReadCustomers)
	}
	return slices.ContainsFunc(c.Scopes, func(scope access.Scope) bool { return access.Scopes{scope}.OnlyRead() })
}

// eachText visits the texts in a route's input, each with the tag of its field. Maps hold values to store, and are left out.
func eachText(value reflect.Value, tag reflect.StructTag, visit func(reflect.StructTag, string)) {
	switch kind := value.Kind(); {
	case kind == reflect.String && value.Len() > 0:
		visit(tag, value.String())
	case kind == reflect.Pointer:
		eachText(value.Elem(), tag, visit)
	case kind == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8:
		for i := range value.Len() {
			eachText(value.Index(i), tag, visit)
		}
	case kind == reflect.Struct:
		for i := range value.NumField() {
			if field := value.Type().Field(i); field.IsExported() || field.Anonymous {
				eachText(value.Field(i), field.Tag, visit)
			}
		}
	}
}
