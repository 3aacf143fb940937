package dispatch

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// ask puts questions about some of a merchant's messages to a channel's provider, if that takes any. It returns what was
// found also beside an error.
func (d *Dispatcher) ask(ctx context.Context, merchant ident.Merchant, channel store.Channel, ids []messaging.MessageID, patience time.Duration) (map[string]provider.Finding, error) {
	sender, _ := d.Sender(channel)
	finder, canFind := sender.(provider.Finder)
	if !canFind {
		return nil, nil
	}
	var questions []provider.Question
	batches := map[ident.ID]*store.Batch{}
	for _, id := range ids {
		if batches[id.Batch] == nil {
			batch, err := store.GetBatch(ctx, d.Ledger.DB, merchant, id.Batch)
			if err != nil {
				return nil, err
			}
			batches[id.Batch] = &batch
		}
		question, err := d.questionAbout(ctx, channel, sender.Describe(), batches[id.Batch], id)
		if err != nil {
			return nil, err
		}
		if question.To != "" || !channel.Templated { // Those providers are asked by number, and it has been erased.
			questions = append(questions, question)
		}
	}
	if len(questions) == 0 {
		return nil, nil
	}
	// An adapter that asks one by one may run out of time, and must not always leave out the same ones.
	rand.Shuffle(len(questions), func(i, j int) { questions[i], questions[j] = questions[j], questions[i] })
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, unanswered := finder.Find(asking, questions)
	switch {
	case unanswered == nil || len(found) > 0:
		return found, errors.Join(unanswered, d.noteLookup(ctx, channel.ID, ""))
	case asking.Err() != nil: // It may only have had too many questions.
		return nil, unanswered
	}
	return nil, errors.Join(unanswered, d.noteLookup(ctx, channel.ID, smsapi.Checked(unanswered).Code))
}

// noteLookup keeps the code with which a channel's lookups fail, for its alert. An empty one ends the fault.
func (d *Dispatcher) noteLookup(ctx context.Context, channel ident.ID, code string) error {
	now := d.Ledger.Now()
	faults, err := store.LookupFaults(ctx, d.Ledger.DB, now)
	at := slices.IndexFunc(faults, func(f store.LookupFault) bool { return f.Channel == channel })
	if err != nil || at < 0 && code == "" {
		return err
	}
	fault := store.LookupFault{Channel: channel, Since: now, LastAt: now, Code: code}
	if at >= 0 {
		fault.Since = faults[at].Since
	}
	return store.SaveLookupFault(ctx, d.Ledger.DB, fault)
}
