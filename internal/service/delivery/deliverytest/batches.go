package deliverytest

import (
	"errors"
	"fmt"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

// Number is that of the recipient i, counted from 0.
func Number(i int) phone.Number { return phone.Number(fmt.Sprintf("+86139%08d", i)) }

// Recipients returns those from one up to another. The even ones get a text of one part, and the odd ones of two.
func Recipients(from, before int) (all []sms.Recipient) {
	for i := from; i < before; i++ {
		all = append(all, sms.Recipient{Phone: Number(i), Values: []string{fmt.Sprintf("%0*d", 1+i%2*70, i)}})
	}
	return all
}

// MessageID names a campaign's message, counted from 1.
func MessageID(campaign messaging.Command, seq int64) messaging.MessageID {
	return messaging.MessageID{Batch: campaign.Batch, Seq: seq}
}

// Begin makes a closed marketing batch whose campaign has the same ID. Its template is approved on the channels so far.
func (w *World) Begin(merchant ident.Merchant, expiresAt time.Time) ident.ID {
	wording, id := w.template(merchant, sms.Marketing, "${name}"), ident.New()
	w.approveEverywhere(merchant, wording)
	texts, err := w.Batches.Texts(w.t.Context(), merchant, []ident.ID{wording})
	require.NoError(w.t, err)
	terms := messaging.Terms{Version: texts[wording].Version, Timezone: "UTC"}
	require.NoError(w.t, w.Batches.Begin(w.t.Context(), merchant, messaging.Launch{Terms: terms, Batch: id, Campaign: id, ExpiresAt: expiresAt}))
	return id
}

// Launch opens a campaign to the first so many Recipients, and returns the directive that did so.
func (w *World) Launch(merchant ident.Merchant, size int) messaging.Command {
	return w.LaunchUntil(merchant, time.Time{}, Recipients(0, size))
}

// LaunchTo is Launch to some numbers.
func (w *World) LaunchTo(merchant ident.Merchant, numbers ...phone.Number) messaging.Command {
	return w.LaunchUntil(merchant, time.Time{},
		xslices.Map(numbers, func(n phone.Number) sms.Recipient { return sms.Recipient{Phone: n, Values: []string{"x"}} }))
}

// LaunchUntil is Launch for a campaign that expires, unless that time is zero.
func (w *World) LaunchUntil(merchant ident.Merchant, expiresAt time.Time, audience []sms.Recipient) messaging.Command {
	open := messaging.Command{Merchant: merchant, Batch: w.Begin(merchant, expiresAt), Revision: 1, State: messaging.BatchOpen}
	require.NoError(w.t, w.Batches.Stage(w.t.Context(), merchant, open.Batch, 0, audience))
	require.NoError(w.t, w.Batches.Apply(w.t.Context(), open))
	return open
}

// SendCode enters a single message in a batch of its own.
func (w *World) SendCode(merchant ident.Merchant) messaging.MessageID {
	sent, err := w.Messages.Send(w.t.Context(), merchant, "UTC", "", message.Request{Phone: Number(999), Template: w.template(merchant, sms.Code, "1")})
	require.NoError(w.t, err)
	return messaging.ParseMessageID(sent.ID)
}

// Notify enters a note to one of the staff.
func (w *World) Notify(merchant ident.Merchant, text string, through ...channel.Channel) messaging.MessageID {
	ids, err := w.Messages.Notify(w.t.Context(), merchant, xslices.Map(through, func(c channel.Channel) ident.ID { return c.ID }),
		messaging.Notification{Recipient: "E1", Text: text})
	require.NoError(w.t, err)
	return ids[0]
}

func (w *World) template(merchant ident.Merchant, kind sms.Kind, body string) ident.ID {
	made, err := w.Templates.Create(w.t.Context(), merchant, template.NewTemplate{Name: "t", Kind: kind, Signature: "S", Body: body})
	require.NoError(w.t, err)
	return made.ID
}

func (w *World) approveEverywhere(merchant ident.Merchant, id ident.ID) {
	ctx := w.t.Context()
	require.NoError(w.t, w.DB.Write(ctx, func(tx *db.Tx) error {
		stored, err := store.GetTemplate(ctx, tx, merchant, id)
		channels, listErr := store.Channels(ctx, tx, merchant)
		for _, c := range channels {
			err = errors.Join(err, store.SaveBinding(ctx, tx, store.Binding{Merchant: merchant, Version: stored.Current.ID, Channel: c.ID, State: provider.Passed}))
		}
		return errors.Join(err, listErr)
	}))
}
