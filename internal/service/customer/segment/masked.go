package segment

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var errReadsNumbers = problem.Define(problem.Forbidden, "rule_reads_phones",
	"this rule reads “%s”, which holds phone numbers, so only somebody who can see whole numbers may use it",
	"此规则用到了含有手机号的“%s”，只有有权查看完整号码的人才能使用")

// CheckMaskedRule rejects a rule whose count could reveal a masked number: one that reads the phone, or a field in
// which some customer has a phone number. An invalid rule passes, because the code that uses it will reject it.
func (s *Segments) CheckMaskedRule(ctx context.Context, merchant ident.Merchant, text string) error {
	scope, err := s.readScope(ctx, s.db, merchant)
	if err != nil {
		return err
	}
	parsed, _ := rule.Parse(text, scope.Scope)
	if parsed == nil || len(parsed.Fields()) == 0 {
		return nil
	}
	fields := parsed.Fields()
	if slices.Contains(fields, field.Phone) {
		return errReadsNumbers.New(field.Phone)
	}
	var (
		printer   = store.NewPrinter(scope.attributes, fields)
		values    []string
		revealing string
	)
	err = store.AllCustomers(ctx, s.db, merchant, printer.Parts|store.WithTags, func(c *store.Customer) {
		values = printer.Print(values[:0], c)
		for i, value := range values {
			if fields[i] == field.Tags {
				value = string(c.Tags)
			}
			if revealing == "" && phone.MaskTyped(value, scope.Region) != value {
				revealing = fields[i]
			}
		}
	})
	if err != nil {
		return fmt.Errorf("scan customers: %w", err)
	}
	if revealing != "" {
		return errReadsNumbers.New(revealing)
	}
	return nil
}
