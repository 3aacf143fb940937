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

const mostExamples, mostSamples = 5, 3

// survey freezes the audience under an ID as a launch does, and has the ledger judge it. It calls progress after each page.
func (s *Service) survey(ctx context.Context, c *store.Campaign, k store.Content, audience ident.ID, found *store.Findings, progress func() error) error {
	template, err := parse(k)
	if err != nil {
		return err
	}
	size, err := s.deps.Audiences.Freeze(ctx, c.Merchant, audience, k.Audience, template.Fields())
	if err != nil {
		return err
	}
	found.Audience, found.Matched = int64(size), max(found.Matched, int64(size)) // Customers may have come between the two.
	found.Excluded = found.Matched - found.Audience

	prospect := messaging.PreflightRequest{Terms: termsOf(c, k), SendAt: c.SendAt}
	var cost, reserve money.Amount
	judge := func(_ int, recipients []sms.Recipient) error {
		forecast, err := s.deps.Batches.Forecast(ctx, c.Merchant, prospect, recipients)
		if err != nil {
			return err
		}
		note(found, template, recipients, forecast)
		cost, reserve = cost+forecast.Cost, reserve+forecast.Reserve
		if currency := forecast.Quote.Tariff.Currency; currency != "" {
			found.Cost = &store.StatementCost{
				Currency: currency, Expected: cost.In(currency), Reserve: reserve.In(currency),
				Balance: forecast.Balance.In(currency), Affordable: reserve <= forecast.Balance,
			}
		}
		return progress()
	}
	if size == 0 {
		return judge(0, nil)
	}
	return s.eachPage(ctx, c.Merchant, audience, size, judge)
}

// note adds a page of recipients to a statement.
func note(found *store.Findings, template *sms.Template, recipients []sms.Recipient, forecast messaging.Forecast) {
	found.Sandbox, found.Prices, found.WaitingFor = forecast.Quote.Sandbox, forecast.Quote.Fingerprint(), forecast.WaitingFor
	found.Filings, found.Unheard = forecast.Filings, forecast.Unheard
	found.Checked += int64(len(recipients))
	for i, fate := range forecast.Results {
		if fate.Reason == "" {
			noteSending(found, template, recipients[i], fate)
		} else {
			noteLeftOut(found, recipients[i].Phone, fate.Reason)
		}
	}
	slices.SortStableFunc(found.LeftOut, func(a, b store.LeftOut) int { return cmp.Compare(b.Count, a.Count) })
}

func noteSending(found *store.Findings, template *sms.Template, to sms.Recipient, fate messaging.PreflightResult) {
	found.Sending, found.Parts, found.LongestParts = found.Sending+1, found.Parts+fate.Parts, max(found.LongestParts, fate.Parts)
	if fate.Unrecorded {
		found.Unrecorded++
	}
	if fate.Unwilling {
		found.Unwilling++
	}
	for _, name := range template.Defaulted(to) {
		at := slices.IndexFunc(found.Defaults, func(group store.Defaulted) bool { return group.Field == name })
		if at < 0 {
			at, found.Defaults = len(found.Defaults), append(found.Defaults, store.Defaulted{Field: name})
		}
		found.Defaults[at].Count++
	}
	if len(found.Samples) < mostSamples {
		text, _, _ := template.Render(to)
		found.Samples = append(found.Samples,
			store.StatementSample{Phone: to.Phone, Text: text, Length: sms.Length(text, to.Phone.Mainland()), Parts: fate.Parts})
	}
}

func noteLeftOut(found *store.Findings, number phone.Number, reason messaging.Reason) {
	at := slices.IndexFunc(found.LeftOut, func(group store.LeftOut) bool { return group.Reason == reason })
	if at < 0 {
		at, found.LeftOut = len(found.LeftOut), append(found.LeftOut, store.LeftOut{Reason: reason})
	}
	group := &found.LeftOut[at]
	if group.Count++; group.Count <= mostExamples {
		group.Examples = append(group.Examples, number)
	}
}
