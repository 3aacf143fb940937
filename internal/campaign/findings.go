package campaign

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/campaign/store"
	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/sms"
)

const mostExamples, mostSamples = 5, 3

// note adds a page of recipients to a statement.
func note(found *store.Findings, template *sms.Template, recipients []sms.Recipient, forecast ledger.Forecast) {
	found.Sandbox, found.Prices, found.WaitingFor = forecast.Quote.Sandbox, forecast.Quote.Fingerprint(), forecast.WaitingFor
	found.Checked += int64(len(recipients))
	for i, fate := range forecast.Fates {
		if fate.Reason == "" {
			noteSending(found, template, recipients[i], fate)
		} else {
			noteLeftOut(found, recipients[i].Phone, fate.Reason)
		}
	}
	slices.SortStableFunc(found.LeftOut, func(a, b store.LeftOut) int { return cmp.Compare(b.Count, a.Count) })
}

func noteSending(found *store.Findings, template *sms.Template, to sms.Recipient, fate ledger.Fate) {
	found.Sending, found.Parts, found.LongestParts = found.Sending+1, found.Parts+fate.Parts, max(found.LongestParts, fate.Parts)
	if fate.Unrecorded {
		found.Unrecorded++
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

func noteLeftOut(found *store.Findings, number phone.Number, reason ledger.Reason) {
	at := slices.IndexFunc(found.LeftOut, func(group store.LeftOut) bool { return group.Reason == reason })
	if at < 0 {
		at, found.LeftOut = len(found.LeftOut), append(found.LeftOut, store.LeftOut{Reason: reason})
	}
	group := &found.LeftOut[at]
	if group.Count++; group.Count <= mostExamples {
		group.Examples = append(group.Examples, number)
	}
}
