package dispatch

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// ask puts questions about some of a merchant's messages to a channel's provider, if that takes any. It returns what was
// found also beside an error.
func (d *Dispatcher) ask(ctx context.Context, merchant ident.Merchant, channel store.Channel, ids []ledger.MessageID, patience time.Duration) (map[string]provider.Finding, error) {
	sender, _ := d.Sender(channel)
	finder, canFind := sender.(provider.Finder)
	if !canFind {
		return nil, nil
	}
	var questions []provider.Question
	batches := map[ident.ID]*store.Batch{}
	for _, id := range ids {
		if batches[id.Batch] == nil {
			batch, err := store.GetBatch(ctx, d.Keeper.DB, merchant, id.Batch)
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
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return finder.Find(ctx, questions)
}
