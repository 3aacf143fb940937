package dispatch

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// questionAbout gathers what an adapter needs to tell a message's latest attempt from other calls to its number.
func (d *Dispatcher) buildQueries(ctx context.Context, merchant ident.Merchant, channel store.Channel, adapter provider.Description, ids []messaging.MessageID) ([]provider.Lookup, error) {
	var queries []provider.Lookup
	batches := map[ident.ID]*store.Batch{}
	for _, id := range ids {
		if batches[id.Batch] == nil {
			batch, err := store.GetBatch(ctx, d.Ledger.DB, merchant, id.Batch)
			if err != nil {
				return nil, fmt.Errorf("read batch: %w", err)
			}
			batches[id.Batch] = &batch
		}
		query, err := d.buildQuery(ctx, channel, adapter, batches[id.Batch], id)
		if err != nil {
			return nil, fmt.Errorf("prepare the lookup of message %s: %w", id, err)
		}
		if query.To == "" && channel.Templated { // These providers are queried by number, and the number is erased.
			continue
		}
		queries = append(queries, query)
	}
	return queries, nil
}

// buildQuery gathers what an adapter needs to tell a message's latest attempt from other calls to the same number.
func (d *Dispatcher) buildQuery(ctx context.Context, channel store.Channel, adapter provider.Description, batch *store.Batch, id messaging.MessageID) (provider.Lookup, error) {
	q := provider.Lookup{ID: id.String()}
	found, err := store.Messages(ctx, d.Ledger.DB, batch, []int64{id.Seq})
	if err != nil || len(found) == 0 {
		return q, err
	}
	m := &found[0]
	q.To = m.Recipient
	q.Label = labelOf(batch, m)
	q.SentAt = m.At
	q.References, err = store.ReferencesOf(ctx, d.Ledger.DB, id, m.Attempts)
	if err != nil {
		return q, err
	}
	byText := adapter.FindsByText && len(q.References) == 0 && q.To != ""
	if byText {
		q.Text, q.Values, err = textOf(batch, m)
		if err != nil {
			return q, err
		}
	}
	if m.Attempts > 1 {
		q.OtherAttempts, err = d.attemptsOf(ctx, batch, m, m.Attempts-1, q.Text)
		if err != nil {
			return q, err
		}
	}
	if byText {
		err = d.addNeighbours(ctx, channel, batch.Merchant, &q)
	}
	return q, err
}

func textOf(batch *store.Batch, m *messaging.Message) (text string, values []string, err error) {
	wording, err := batch.Version.Parse()
	if err != nil {
		return "", nil, err
	}
	text, _, _ = wording.Render(sms.Recipient{Phone: phone.Number(m.Recipient), Values: m.Values}) // It has rendered before.
	return text, wording.Fill(m.Values), nil
}

// attemptsOf returns a message's attempts up to the number last, each with its references.
func (d *Dispatcher) attemptsOf(ctx context.Context, batch *store.Batch, m *messaging.Message, last int64, text string) (all []provider.Attempt, err error) {
	stored, err := store.Attempts(ctx, d.Ledger.DB, batch, m.Seq)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(stored, func(a store.Attempt) bool { return a.Number == m.Attempts }) {
		// The latest attempt is in flight or was simply accepted, so only the message's own row describes it.
		latest := store.Attempt{Number: m.Attempts, MarkedAt: m.At, Result: provider.Result{Outcome: provider.Accepted}}
		if m.State == messaging.Sending {
			latest.Outcome = provider.Unknown
		}
		stored = append(stored, latest)
	}
	for _, a := range slices.DeleteFunc(stored, func(a store.Attempt) bool { return a.Number > last }) {
		a.References, err = store.ReferencesOf(ctx, d.Ledger.DB, messaging.MessageID{Batch: batch.ID, Seq: m.Seq}, a.Number)
		if err != nil {
			return nil, err
		}
		all = append(all, provider.Attempt{At: a.MarkedAt, Result: a.Result, Text: text})
	}
	return all, nil
}

// addNeighbours adds to a query the attempts of other messages to the same number at about the same time, which the
// provider's list may also show. It looks on every channel, since two may lead to one account, and on a shared channel
// at every merchant.
func (d *Dispatcher) addNeighbours(ctx context.Context, channel store.Channel, merchant ident.Merchant, q *provider.Lookup) error {
	merchants := []ident.Merchant{merchant}
	if channel.Shared() {
		contacts, err := store.Contacts(ctx, d.Ledger.DB, channel.ID, phone.Number(q.To))
		if err != nil {
			return err
		}
		for _, contact := range contacts {
			if contact.Merchant != merchant {
				merchants = append(merchants, contact.Merchant)
			}
		}
	}
	for _, writer := range merchants {
		messages, err := store.MessagesTo(ctx, d.Ledger.DB, writer, phone.Number(q.To))
		if err != nil {
			return err
		}
		for _, m := range messages {
			if err := d.addNeighbour(ctx, writer, m, q); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Dispatcher) addNeighbour(ctx context.Context, merchant ident.Merchant, m store.LogEntry, q *provider.Lookup) error {
	id := messaging.MessageID{Batch: m.Batch, Seq: m.Seq}
	if m.Attempts == 0 || q.SentAt.Sub(m.At) > provider.LookupWindow || id.String() == q.ID {
		return nil
	}
	batch, err := store.GetBatch(ctx, d.Ledger.DB, merchant, m.Batch)
	if err != nil || batch.Traits().Notification || batch.Sandbox {
		return err
	}
	text, _, err := textOf(&batch, &m.Message)
	if err != nil {
		return err
	}
	attempts, err := d.attemptsOf(ctx, &batch, &m.Message, m.Attempts, text)
	if err != nil {
		return err
	}
	for _, attempt := range attempts {
		if attempt.At.Sub(q.SentAt).Abs() <= provider.LookupWindow {
			q.OtherAttempts = append(q.OtherAttempts, attempt)
		}
	}
	return nil
}
