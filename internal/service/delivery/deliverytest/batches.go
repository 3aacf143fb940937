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

// Number returns the phone number of recipient i, counted from 0.
func Number(i int) phone.Number { return phone.Number(fmt.Sprintf("+86139%08d", i)) }

// Recipients returns the recipients in the range [from, before). Even recipients get a text of one part, and odd
// recipients a text of two.
func Recipients(from, before int) (all []sms.Recipient) {
	for i := from; i < before; i++ {
		all = append(all, sms.Recipient{Phone: Number(i), Values: []string{fmt.Sprintf("%0*d", 1+i%2*70, i)}})
	}
	return all
}

// MessageID returns the ID of a campaign's message. Sequence numbers start at 1.
func MessageID(campaign messaging.Command, seq int64) messaging.MessageID {
	return messaging.MessageID{Batch: campaign.Batch, Seq: seq}
}

// Begin creates a marketing batch that is not open yet, and whose campaign has the same ID. It has an ApprovedTemplate.
func (env *Env) Begin(merchant ident.Merchant, expiresAt time.Time) ident.ID {
	wording, id := env.ApprovedTemplate(merchant, sms.Marketing, "${name}"), ident.New()
	texts, err := env.Batches.Texts(env.t.Context(), merchant, []ident.ID{wording})
	require.NoError(env.t, err)
	terms := messaging.SendOptions{Version: texts[wording].Version, Timezone: "UTC"}
	require.NoError(env.t, env.Batches.Begin(env.t.Context(), merchant, messaging.Launch{SendOptions: terms, Batch: id, Campaign: id, ExpiresAt: expiresAt}))
	return id
}

// Launch opens a campaign to the first size Recipients, and returns the command that opened it.
func (env *Env) Launch(merchant ident.Merchant, size int) messaging.Command {
	return env.LaunchUntil(merchant, time.Time{}, Recipients(0, size))
}

// LaunchTo is like Launch, but sends to the given numbers.
func (env *Env) LaunchTo(merchant ident.Merchant, numbers ...phone.Number) messaging.Command {
	return env.LaunchUntil(merchant, time.Time{},
		xslices.Map(numbers, func(n phone.Number) sms.Recipient { return sms.Recipient{Phone: n, Values: []string{"x"}} }))
}

// LaunchUntil is like Launch, but takes an audience and an expiry time. A zero time means no expiry.
func (env *Env) LaunchUntil(merchant ident.Merchant, expiresAt time.Time, audience []sms.Recipient) messaging.Command {
	open := messaging.Command{Merchant: merchant, Batch: env.Begin(merchant, expiresAt), Revision: 1, State: messaging.BatchOpen}
	require.NoError(env.t, env.Batches.Stage(env.t.Context(), merchant, open.Batch, 0, audience))
	require.NoError(env.t, env.Batches.Apply(env.t.Context(), open))
	return open
}

// SendCode submits a verification code in a batch of its own.
func (env *Env) SendCode(merchant ident.Merchant) messaging.MessageID {
	sent, err := env.Messages.Send(env.t.Context(), merchant, "UTC", "", message.Request{Phone: Number(999), Template: env.ApprovedTemplate(merchant, sms.Code, "1")})
	require.NoError(env.t, err)
	return messaging.ParseMessageID(sent.ID)
}

// Notify submits a notification to a staff member, which tries the given channels in order.
func (env *Env) Notify(merchant ident.Merchant, text string, through ...channel.Channel) messaging.MessageID {
	ids, err := env.Messages.Notify(env.t.Context(), merchant, xslices.Map(through, func(c channel.Channel) ident.ID { return c.ID }),
		messaging.Notification{Recipient: "E1", Text: text})
	require.NoError(env.t, err)
	return ids[0]
}

// ApprovedTemplate creates a template, and approves it on every channel that the merchant has at this point.
func (env *Env) ApprovedTemplate(merchant ident.Merchant, kind sms.Kind, body string) ident.ID {
	made, err := env.Templates.Create(env.t.Context(), merchant, template.NewTemplate{Name: "t", Kind: kind, Signature: "S", Body: body})
	require.NoError(env.t, err)
	env.approveEverywhere(merchant, made.ID)
	return made.ID
}

func (env *Env) approveEverywhere(merchant ident.Merchant, id ident.ID) {
	ctx := env.t.Context()
	require.NoError(env.t, env.DB.Write(ctx, func(tx *db.Tx) error {
		stored, err := store.GetTemplate(ctx, tx, merchant, id)
		channels, listErr := store.Channels(ctx, tx, merchant)
		for _, c := range channels {
			err = errors.Join(err, store.SaveBinding(ctx, tx, store.Binding{Merchant: merchant, Version: stored.Current.ID, Channel: c.ID, State: provider.Passed}))
		}
		return errors.Join(err, listErr)
	}))
}
