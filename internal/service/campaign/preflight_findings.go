package campaign

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

const maxExamples, maxSamples = 5, 3

// evaluateAudience freezes the audience under an ID, as a launch does, and has the ledger forecast each recipient's
// outcome. It adds the results to found, and calls progress after each page.
func (s *Service) evaluateAudience(ctx context.Context, c *store.Campaign, content store.Content, audience ident.ID, found *store.Findings, progress func() error) error {
	template, err := parseContent(content)
	if err != nil {
		return err
	}
	size, err := s.deps.Audiences.Freeze(ctx, c.Merchant, audience, content.Audience, template.Fields())
	if err != nil {
		return err
	}
	found.Audience = int64(size)
	found.Matched = max(found.Matched, found.Audience) // Customers may have been added since Matched was counted.
	found.Excluded = found.Matched - found.Audience

	request := messaging.PreflightRequest{SendOptions: sendOptionsOf(c, content), SendAt: c.SendAt}
	var cost, reserve money.Amount
	evaluate := func(_ int, recipients []sms.Recipient) error {
		checked, err := s.deps.Batches.Preflight(ctx, c.Merchant, request, recipients)
		if err != nil {
			return err
		}
		addResults(found, template, recipients, checked)
		cost += checked.Cost
		reserve += checked.Reserve
		if currency := checked.Quote.Tariff.Currency; currency != "" {
			found.Cost = &store.PreflightCost{
				Currency: currency, Expected: cost.In(currency), Reserve: reserve.In(currency),
				Balance: checked.Balance.In(currency), Affordable: reserve <= checked.Balance,
			}
		}
		return progress()
	}
	if size == 0 {
		return evaluate(0, nil)
	}
	return s.eachPage(ctx, c.Merchant, audience, size, evaluate)
}

// addResults adds the forecast for a page of recipients to the findings.
func addResults(found *store.Findings, template *sms.Template, recipients []sms.Recipient, checked messaging.PreflightPage) {
	found.Sandbox = checked.Quote.Sandbox
	found.Prices = checked.Quote.Fingerprint()
	found.WaitingFor = checked.WaitingFor
	found.Filings, found.WithoutReplies = checked.Filings, checked.WithoutReplies
	found.Checked += int64(len(recipients))
	for i, result := range checked.Results {
		if result.Reason == "" {
			addSending(found, template, recipients[i], result)
		} else {
			addLeftOut(found, recipients[i].Phone, result.Reason)
		}
	}
	slices.SortStableFunc(found.LeftOut, func(a, b store.LeftOut) int { return cmp.Compare(b.Count, a.Count) })
}

func addSending(found *store.Findings, template *sms.Template, to sms.Recipient, result messaging.PreflightResult) {
	found.Sending++
	found.Parts += result.Parts
	found.LongestParts = max(found.LongestParts, result.Parts)
	if result.Unrecorded {
		found.Unrecorded++
	}
	if result.OptedOut {
		found.Unwilling++
	}
	for _, name := range template.Defaulted(to) {
		at := slices.IndexFunc(found.Defaults, func(group store.Defaulted) bool { return group.Field == name })
		if at < 0 {
			at = len(found.Defaults)
			found.Defaults = append(found.Defaults, store.Defaulted{Field: name})
		}
		found.Defaults[at].Count++
	}
	if len(found.Samples) < maxSamples {
		text, _, _ := template.Render(to)
		found.Samples = append(found.Samples,
			store.PreflightSample{Phone: to.Phone, Text: text, Length: sms.Length(text, to.Phone.Mainland()), Parts: result.Parts})
	}
}

func addLeftOut(found *store.Findings, number phone.Number, reason messaging.Reason) {
	at := slices.IndexFunc(found.LeftOut, func(group store.LeftOut) bool { return group.Reason == reason })
	if at < 0 {
		at = len(found.LeftOut)
		found.LeftOut = append(found.LeftOut, store.LeftOut{Reason: reason})
	}
	group := &found.LeftOut[at]
	group.Count++
	if group.Count <= maxExamples {
		group.Examples = append(group.Examples, number)
	}
}
