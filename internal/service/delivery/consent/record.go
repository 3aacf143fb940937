package consent

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const messagesPerRead = 1000

// RecordEntry is one event between a merchant and a number.
type RecordEntry struct {
	Event      string     `json:"event" enum:"consent,refusal,opt_out,opt_out_lifted,text,receipt,reply"`
	At         *time.Time `json:"at" doc:"When it happened. Null if that was not supplied, or is no longer known."`
	RecordedAt *time.Time `json:"recorded_at" doc:"When a consent, a refusal or an opt-out was entered."`
	Source     string     `json:"source,omitempty" doc:"How the person agreed or refused, or the source of a blacklist entry."`
	Text       string     `json:"text,omitempty" doc:"What was sent or replied, or why the number is on the blacklist."`
	State      string     `json:"state,omitempty" enum:"sending,accepted,delivered,undelivered,unknown" doc:"Of a text or its receipt."`
	Code       string     `json:"code,omitempty" doc:"The provider's own word in a receipt."`
	MessageID  string     `json:"message_id,omitempty"`

	// sortTime orders the entry in the record.
	sortTime time.Time
}

// Record is every stored event between a merchant and one number, oldest first.
type Record []RecordEntry

// Record collects a number's messages, receipts, replies and opt-out, including archived ones, and its customer's
// history.
func (s *Service) Record(ctx context.Context, merchant ident.Merchant, number phone.Number, log *message.Service) (Record, error) {
	consents, err := s.consentEntries(ctx, merchant, number)
	if err != nil {
		return nil, err
	}
	record, err := s.messageEntries(ctx, merchant, number, log)
	if err != nil {
		return nil, err
	}
	replies, err := store.Replies(ctx, s.ledger.DB, merchant, store.ReplyFilter{Phone: number}, math.MaxInt64, math.MaxInt32)
	for _, r := range slices.Backward(replies) {
		// A person settled that the reply came from another number.
		if r.Sender == store.PossibleSender && !r.OptOut && !r.Unclear {
			continue
		}
		record = append(record, RecordEntry{Event: "reply", At: &r.ReceivedAt, Text: r.Text, sortTime: r.ReceivedAt})
	}
	record = append(record, consents...) // Last, so that an opt-out follows the reply of the same moment.
	slices.SortStableFunc(record, func(a, b RecordEntry) int { return a.sortTime.Compare(b.sortTime) })
	return record, err
}

// consentEntries returns a number's consents, refusals and opt-outs.
func (s *Service) consentEntries(ctx context.Context, merchant ident.Merchant, number phone.Number) (record Record, err error) {
	history, err := s.customers.History(ctx, merchant, number)
	if err != nil {
		return nil, err
	}
	erased, err := s.ledger.ErasedRefusals(ctx, s.ledger.DB, merchant, 1, func(int) string { return string(number) })
	if err != nil {
		return nil, err
	}
	for _, r := range erased {
		record = append(record, RecordEntry{Event: "refusal", At: optin.TimeOrNil(r.At), RecordedAt: &r.RecordedAt, Source: optin.FromErased, sortTime: r.Time()})
	}
	inForce := -1 // The index of the opt-out that has not been lifted.
	for i := range slices.Backward(history) {
		e := &history[i]
		entry := RecordEntry{Event: string(e.Kind), At: e.At, RecordedAt: &e.RecordedAt, Source: e.Source, sortTime: *cmp.Or(e.At, &e.RecordedAt)}
		switch {
		case e.Kind == optin.OptedOut:
			inForce = len(record)
		case e.Kind == optin.Lifted:
			inForce = -1
			entry.At = entry.RecordedAt
		case e.Status == optin.Refused:
			entry.Event = "refusal"
		}
		record = append(record, entry)
	}
	entries, err := s.ledger.Blacklisted(ctx, s.ledger.DB, merchant, []string{string(number)})
	if listed := entries[number]; listed.IsOptOut() {
		if inForce < 0 { // The number is no customer's.
			at := optin.TimeOrNil(optOutOf(listed).At)
			inForce = len(record)
			record = append(record, RecordEntry{Event: string(optin.OptedOut), At: at, Source: listed.Source, sortTime: listed.CreatedAt})
		}
		record[inForce].Text = listed.Reason
	}
	return record, err
}

// messageEntries returns the messages that reached a provider, or may have. It reads the archive second, so that a
// message which is archived meanwhile is not missed.
func (s *Service) messageEntries(ctx context.Context, merchant ident.Merchant, number phone.Number, log *message.Service) (record Record, err error) {
	seen := map[string]bool{}
	for _, list := range []func(context.Context, ident.Merchant, message.Filter, page.Request) (page.Of[message.Message], error){log.List, log.ListArchived} {
		request := page.Request{Limit: messagesPerRead}
		for {
			listed, err := list(ctx, merchant, message.Filter{Phone: number}, request)
			if err != nil {
				return nil, err
			}
			ids := xslices.Map(listed.Items, func(m message.Message) messaging.MessageID { return messaging.ParseMessageID(m.ID) })
			receiptTimes, err := store.ReceiptTimes(ctx, s.ledger.DB, ids)
			if err != nil {
				return nil, fmt.Errorf("read the times of receipts: %w", err)
			}
			for i, m := range listed.Items {
				if seen[m.ID] || m.Sandbox {
					continue
				}
				seen[m.ID] = true
				record = appendMessage(record, m, receiptTimes[ids[i]])
			}
			if listed.NextCursor == "" {
				break
			}
			request.Cursor = listed.NextCursor
		}
	}
	return record, nil
}

func appendMessage(record Record, m message.Message, receiptAt time.Time) Record {
	text := RecordEntry{Event: "text", At: &m.At, Text: m.Text, State: m.State, MessageID: m.ID, sortTime: m.At}
	switch messaging.ParseState(m.State) {
	case messaging.Sending, messaging.Accepted, messaging.Unknown:
		return append(record, text)
	case messaging.Delivered, messaging.Undelivered:
		text.State = messaging.Accepted.String()
		return append(record, text, RecordEntry{Event: "receipt", At: optin.TimeOrNil(receiptAt), State: m.State, Code: m.Code, MessageID: m.ID, sortTime: cmp.Or(receiptAt, m.At)})
	default:
		return record
	}
}

// Page returns a page of the record.
func (r Record) Page(request page.Request) (page.Of[RecordEntry], error) {
	indexes, err := page.Read(request, -1, func(i int) int { return i }, func(after, limit int) (indexes []int, _ error) {
		for i := max(after+1, 0); i < len(r) && len(indexes) < limit; i++ {
			indexes = append(indexes, i)
		}
		return indexes, nil
	})
	return page.Map(indexes, func(i int) RecordEntry { return r[i] }), err
}

// Export writes the record as a table, with its times in a zone.
func (r Record) Export(number phone.Number, zone *time.Location, format sheet.Format, out io.Writer) error {
	table, err := format(out, []string{"phone", "at", "event", "source", "text", "state", "code", "recorded_at", "id"})
	if err != nil {
		return err
	}
	cell := func(at *time.Time) any {
		if at == nil {
			return ""
		}
		return at.In(zone)
	}
	for _, e := range r {
		if err := table.Write(string(number), cell(e.At), e.Event, e.Source, e.Text, e.State, e.Code, cell(e.RecordedAt), e.MessageID); err != nil {
			return err
		}
	}
	return table.Close()
}
