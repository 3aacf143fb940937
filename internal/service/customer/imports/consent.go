package imports

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

const consentRetryInterval = time.Second

var (
	noteOptOut = problem.Define(problem.Invalid, "read_as_opt_out", "a yes also puts the number on the blacklist", "填“是”的号码还将加入黑名单")
	noteAgrees = problem.Define(problem.Invalid, "read_as_consent", "a no also stops marketing to the customer", "填“否”的客户还将不再收到营销短信")

	questionNotes = map[roster.Topic]*problem.Definition{roster.OptOut: noteOptOut, roster.Agrees: noteAgrees}
)

// consentQuestion returns the marketing question that the column answers. It goes by the field or attribute that the column
// fills, but takes a legend of the answers from the header.
func (c *column) consentQuestion() roster.Question {
	if slices.Contains(answerHeaders, c.role) {
		return roster.QuestionAs(roster.Topic(c.role), c.header)
	}
	if !c.isAttribute() {
		return roster.Question{}
	}
	named := roster.QuestionOf(c.attribute)
	if named.Asks() && roster.QuestionOf(c.header).HasLegend() {
		return roster.QuestionAs(named.Topic, c.header)
	}
	return named
}

// preferencesOf returns what a row says about marketing, in all its columns.
func (all columns) preferencesOf(row sheet.Row) (preferences roster.Preferences) {
	for at := range all {
		switch all[at].role {
		case field.Tags:
			preferences.RecordTags(splitTags(row.Cells[at])...)
		case field.Name:
			preferences.RecordName(all[at].header, row.Cells[at])
		default:
			preferences.Record(all[at].question, row.Cells[at])
		}
	}
	return preferences
}

// keepOptOut records the opt-out in a rejected row, so that a mistake in another cell does not expose the person to marketing.
func (b *batch) keepOptOut(c customer) {
	if !c.Preferences.Against() {
		return
	}
	if b.rejectedPreferences == nil {
		b.rejectedPreferences = map[phone.Number]roster.Preferences{}
	}
	c.Preferences.Add(b.rejectedPreferences[c.Phone])
	b.rejectedPreferences[c.Phone] = c.Preferences
}

// syncConsent sends a stored batch's consents to the delivery service. If that service is unreachable, it waits only for a
// batch with opt-outs, so all the opt-outs of a finished import are in force. The outbox delivers the rest later.
func (r *run) syncConsent(ctx context.Context, b *batch) error {
	if r.deliveryUnreachable && !b.hasOptOut {
		return nil
	}
	for _, event := range []ident.ID{b.storedEvent, b.rejectedEvent} {
		for !r.directory.DeliverEvent(ctx, event) {
			r.deliveryUnreachable = true
			if !b.hasOptOut {
				return nil
			}
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(consentRetryInterval):
			}
		}
	}
	return nil
}

// answerHeaders are the last columns of an export. They carry refusals of marketing to wherever the export is imported.
var answerHeaders = []string{string(roster.Agrees), string(roster.OptOut)}

// consentCells returns an export's cells for a consent's source and time, and those under answerHeaders.
func consentCells(consent directory.CustomerConsent, zone *time.Location) (origin, answers []any) {
	origin, answers = []any{consent.Source, ""}, []any{"", ""}
	if consent.At != nil {
		origin[1] = consent.At.In(zone)
	}
	switch {
	case consent.OptedOut:
		answers[1] = "yes"
	case consent.Status == optin.Refused:
		answers[0] = "no"
	case consent.Status == optin.Given && consent.Source == "" && consent.At == nil:
		answers[0] = "yes" // Only if no other cell shows the consent, because a yes in an old export would lift a later refusal.
	}
	return origin, answers
}
