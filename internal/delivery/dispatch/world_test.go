package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hongyan-sms/hongyan/internal/delivery/batch"
	"github.com/hongyan-sms/hongyan/internal/delivery/books"
	"github.com/hongyan-sms/hongyan/internal/delivery/callback"
	"github.com/hongyan-sms/hongyan/internal/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/delivery/template"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/dingtalk"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook"
	"github.com/hongyan-sms/hongyan/internal/provider/wecom"
	"github.com/hongyan-sms/hongyan/internal/sms"
)

// world is the real ledger and dispatcher, with the clock and the provider in the test's hands. Rounds return their
// calls instead of making them, so a test decides when each arrives, and what it meets.
type world struct {
	t   require.TestingT
	ctx context.Context
	now time.Time

	keeper    *books.Keeper
	batches   *batch.Service
	channels  *channel.Service
	consent   *consent.Service
	callbacks *callback.Service
	templates *template.Service
	messages  *message.Service

	// taken counts the copies of each message that each channel has taken.
	taken   map[string][]ident.ID
	reports map[ident.ID]ledger.Report
	// known is the receipts that a lookup finds, and asked counts its questions.
	known map[string]*provider.Receipt
	asked int
}

func newWorld(t require.TestingT, database *db.DB) *world {
	w := &world{
		t: t, ctx: context.Background(), now: time.Date(2027, 1, 4, 2, 59, 50, 0, time.UTC),
		taken: map[string][]ident.ID{}, reports: map[ident.ID]ledger.Report{},
	}
	keys, err := keyring.Open(w.ctx, database, "delivery", make([]byte, keyring.KeySize))
	require.NoError(t, err)
	events := outbox.New(database, "delivery", slog.New(slog.DiscardHandler), time.Now)
	books.Reported.Handle(events, func(_ context.Context, report ledger.Report) error {
		w.reports[report.Campaign] = report
		return nil
	})
	w.keeper = &books.Keeper{DB: database, Keys: keys, Outbox: events, Clock: func() time.Time { return w.now }, Work: loop.NewBell()}
	client := egress.New(true)
	w.channels = channel.New(w.keeper,
		[]provider.Kind{{Name: "fake", Open: w.openFake}, webhook.Kind(client), dingtalk.Robot(client), wecom.Robot(client)}, "")
	w.batches, w.consent, w.callbacks = batch.New(w.keeper, w.channels.Sender, slog.New(slog.DiscardHandler)), consent.New(w.keeper), callback.New(w.keeper, w.channels)
	w.templates = template.New(w.keeper, nil, nil)
	w.messages = message.New(w.keeper, w.templates, w.channels, nil)
	return w
}

func (w *world) node() *Dispatcher {
	return New(Needs{
		Keeper: w.keeper, Sender: w.channels.Sender, Log: slog.New(slog.DiscardHandler),
		RetryDelays: func() []time.Duration { return []time.Duration{0, time.Second} },
	})
}

type fakeSender struct {
	provider.Sender
	world                 *world
	BatchSize             int
	Lookup, FindsReceipts bool
	Gateway               string
}

type fakeFinder struct{ *fakeSender }

func (w *world) openFake(setup provider.Setup) (provider.Sender, error) {
	fake := &fakeSender{world: w}
	if err := json.Unmarshal(setup.Config, fake); err != nil || !fake.Lookup {
		return fake, err
	}
	return fakeFinder{fake}, nil
}

func (f *fakeSender) Describe() provider.Description {
	return provider.Description{BatchSize: f.BatchSize, Destination: f.Gateway, FindsReceipts: f.FindsReceipts}
}

func (f *fakeSender) ReadCallback(posted provider.Posted) (news provider.News, err error) {
	return news, json.Unmarshal(posted.Body, &news)
}

func (f *fakeSender) Acknowledgement() (contentType, body string) { return "", "" }

func (f fakeFinder) Find(_ context.Context, questions []provider.Question) (map[string]provider.Finding, error) {
	found := map[string]provider.Finding{}
	for _, q := range questions {
		if found[q.ID] = (provider.Finding{Outcome: provider.Absent}); len(f.world.taken[q.ID]) > 0 {
			found[q.ID] = provider.Finding{Outcome: provider.Accepted, Receipt: f.world.known[q.ID]}
		}
		f.world.asked++
	}
	return found, nil
}

func (w *world) merchant(caps ...policy.MarketingCap) ident.Merchant {
	merchant := ident.Merchant(ident.New())
	_, err := w.consent.ChangeSettings(w.ctx, merchant,
		consent.SettingsChange{Settings: policy.Settings{MarketingCaps: caps}, Window: true, Caps: true})
	require.NoError(w.t, err)
	return merchant
}

func (w *world) channel(merchant ident.Merchant, batchSize int, lookup bool, limits channel.Limits) channel.Channel {
	return w.configured(merchant, "fake", map[string]any{"BatchSize": batchSize, "Lookup": lookup}, limits)
}

func (w *world) configured(merchant ident.Merchant, kind string, config map[string]any, limits channel.Limits) channel.Channel {
	made, err := w.channels.Create(w.ctx, merchant, "CN", channel.NewChannel{Name: kind, Kind: kind, Config: config, Limits: limits})
	require.NoError(w.t, err)
	return made
}

func number(i int) phone.Number { return phone.Number(fmt.Sprintf("+86139%08d", i)) }

func recipients(from, to int) (all []sms.Recipient) {
	for i := from; i < to; i++ {
		all = append(all, sms.Recipient{Phone: number(i), Values: []string{fmt.Sprintf("%0*d", 1+i%2*70, i)}})
	}
	return all
}

// begin makes a closed batch whose campaign has the same ID.
func (w *world) begin(merchant ident.Merchant, expiresAt time.Time) ident.ID {
	wording, err := w.templates.Create(w.ctx, merchant, template.NewTemplate{Name: "t", Kind: sms.Marketing, Signature: "S", Body: "${name}"})
	require.NoError(w.t, err)
	w.approveEverywhere(merchant, wording.ID)
	id := ident.New()
	_, err = w.batches.Begin(w.ctx, merchant, ledger.Launch{Batch: id, Campaign: id, Template: wording.ID, Timezone: "UTC", ExpiresAt: expiresAt})
	require.NoError(w.t, err)
	return id
}

func (w *world) launch(merchant ident.Merchant, size int, expiresAt time.Time) ledger.Directive {
	return w.launchFor(merchant, expiresAt, recipients(0, size))
}

func (w *world) launchFor(merchant ident.Merchant, expiresAt time.Time, audience []sms.Recipient) ledger.Directive {
	open := ledger.Directive{Merchant: merchant, Batch: w.begin(merchant, expiresAt), Revision: 1, State: ledger.BatchOpen}
	require.NoError(w.t, w.batches.Stage(w.ctx, merchant, open.Batch, 0, audience))
	require.NoError(w.t, w.batches.Steer(w.ctx, open))
	return open
}

func (w *world) round(node *Dispatcher) []*call {
	calls, err := node.round(w.ctx, true)
	require.NoError(w.t, err)
	return calls
}

// drain accepts every call until a few seconds bring no more, and returns them.
func (w *world) drain(node *Dispatcher) (all []*call) {
	for quiet := 0; quiet < 3; {
		calls := w.round(node)
		w.answer(node, calls, "answered")
		if all = append(all, calls...); len(calls) == 0 {
			quiet, w.now = quiet+1, w.now.Add(time.Second)
		}
	}
	return all
}

func (w *world) message(d ledger.Directive, seq int64) ledger.Message {
	found, err := store.Messages(w.ctx, w.keeper.DB, &store.Batch{ID: d.Batch}, []int64{seq})
	require.NoError(w.t, err)
	return found[0]
}

func (w *world) post(to channel.Channel, news provider.News) {
	body, err := json.Marshal(news)
	require.NoError(w.t, err)
	_, err = w.callbacks.Receive(w.ctx, callback.Post{Channel: to.ID, Secret: path.Base(to.CallbackURL), Body: body})
	require.NoError(w.t, err)
}

func (w *world) approveEverywhere(merchant ident.Merchant, id ident.ID) {
	require.NoError(w.t, w.keeper.Write(w.ctx, merchant, func(b *books.Books) error {
		stored, err := store.GetTemplate(w.ctx, b.Tx, merchant, id)
		channels, listErr := store.Channels(w.ctx, b.Tx, merchant)
		for _, c := range channels {
			err = errors.Join(err, store.SaveBinding(w.ctx, b.Tx, store.Binding{Merchant: merchant, Version: stored.Current.ID, Channel: c.ID, State: provider.Passed}))
		}
		return errors.Join(err, listErr)
	}))
}

// What a call can meet. The first three are chosen for each message.
var (
	fatesOfMessages = []string{"accepted", "accepted", "rejected", "retry"}
	fatesOfCalls    = []string{"answered", "answered", "answered", "not_taken", "refused", "lost", "taken in silence"}
)

// arrive lets a call meet its fate. One that is past its deadline is never written.
func (w *world) arrive(c *call, fate string, fateOf func() string) {
	if !w.now.Before(c.claim.Deadline) {
		fate = "not_taken"
	}
	c.answer.Results = make([]provider.Result, len(c.messages))
	for i, m := range c.messages {
		outcome := provider.Outcome(fate)
		switch fate {
		case "answered":
			outcome = provider.Outcome(fateOf())
		case "lost", "taken in silence":
			outcome = provider.Unknown
		}
		if id := (ledger.MessageID{Batch: c.claim.Batch, Seq: m.Seq}).String(); outcome == provider.Accepted || fate == "taken in silence" {
			w.taken[id] = append(w.taken[id], c.claim.Channel)
		}
		c.answer.Results[i].Outcome = outcome
	}
}

// answer gives every call one fate, and hands it back to its node.
func (w *world) answer(node *Dispatcher, calls []*call, fate string) {
	for _, c := range calls {
		w.arrive(c, fate, func() string { return "accepted" })
	}
	node.collect(calls)
}

func pick[T any](t *rapid.T, label string, from []T) T {
	if len(from) == 0 {
		t.Skip("there is no " + label)
	}
	return from[rapid.IntRange(0, len(from)-1).Draw(t, label)]
}
