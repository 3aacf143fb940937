package rest

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var errTextSearch = problem.Define(problem.Forbidden, "text_search_forbidden",
	"only those who may see phone numbers can search by text, since it could spell out a masked one", "按内容搜索可能推出被隐藏的号码，因此需要查看完整手机号的权限")

// LookupCalls ask the customer service whether a masked caller may go on. They return an error if the caller may not.
type LookupCalls struct {
	// AdmitNumbers counts the numbers that the actor looks up against the limit on misses.
	AdmitNumbers func(ctx context.Context, merchant ident.Merchant, actor ident.ID, numbers []phone.Number) error
	// AdmitRule refuses a rule that reads phone numbers.
	AdmitRule func(ctx context.Context, merchant ident.Merchant, rule string) error
}

// TextSearchForbidden returns the error for a search by free text, which a caller who may not read phone numbers could
// use to find one digit by digit.
func TextSearchForbidden(field string) error {
	return errTextSearch.New().At(field).WithHint("it needs the scope %s", access.ReadPhones)
}

// checkEnumeration keeps a masked caller from finding a number's hidden digits by trying them all. It examines the
// request's whole input, so that no route can forget it.
func (rt *Router) checkEnumeration(ctx context.Context, op *Op, in any) error {
	c := callerOf(ctx)
	if !c.Masked || !couldEnumerate(c, op.policy) {
		return nil
	}
	numbers, rules := findNumbersAndRules(c, in)
	if op.skipRuleCheck {
		rules = nil
	}
	for _, rule := range rules {
		if err := rt.deps.Lookups.AdmitRule(ctx, c.Merchant.ID, rule); err != nil {
			if cause := problem.From(err); cause != nil {
				return cause.At("rule")
			}
			return err
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	return rt.deps.Lookups.AdmitNumbers(ctx, c.Merchant.ID, c.Actor.ID, numbers)
}

// couldEnumerate is false for a key that has no scope to read, since it is never shown a masked number. It is also false
// when a key that cannot read customers sends a message. Such a key sends to whatever numbers the public types into a
// form, and the public must not be able to use up the tries that somebody else's number needs.
func couldEnumerate(c Caller, route policy) bool {
	if route.scopes.CanSend() {
		return c.Scopes.Has(access.ReadCustomers)
	}
	return slices.ContainsFunc(c.Scopes, func(scope access.Scope) bool { return access.Scopes{scope}.ReadOnly() })
}

func findNumbersAndRules(c Caller, in any) (numbers []phone.Number, rules []string) {
	visitStrings(reflect.ValueOf(in), "", func(tag reflect.StructTag, text string) {
		jsonName, _, _ := strings.Cut(tag.Get("json"), ",")
		queryName := tag.Get("query")
		if number, _ := c.ParseOptionalPhone(text); number != "" {
			numbers = append(numbers, number)
		} else if queryName != "" { // A filter, such as a tag, may have a number inside it.
			numbers = append(numbers, phone.FindAll(text, c.Merchant.Region)...)
		}
		if jsonName == "rule" || queryName == "rule" {
			rules = append(rules, text)
		}
	})
	return numbers, rules
}

// visitStrings visits each non-empty string in a route's input, with the tag of its field. It skips maps, which hold
// values to store and not values to look up.
func visitStrings(value reflect.Value, tag reflect.StructTag, visit func(reflect.StructTag, string)) {
	switch kind := value.Kind(); {
	case kind == reflect.String && value.Len() > 0:
		visit(tag, value.String())
	case kind == reflect.Pointer:
		visitStrings(value.Elem(), tag, visit)
	case kind == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8:
		for i := range value.Len() {
			visitStrings(value.Index(i), tag, visit)
		}
	case kind == reflect.Struct:
		for i := range value.NumField() {
			if field := value.Type().Field(i); field.IsExported() || field.Anonymous {
				visitStrings(value.Field(i), field.Tag, visit)
			}
		}
	}
}
