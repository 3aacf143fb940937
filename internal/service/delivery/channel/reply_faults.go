package channel

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// ReplyWindow is how long after a message a reply to it is expected.
	ReplyWindow = 7 * 24 * time.Hour
	// A few messages may go to phones that are off, so a lack of callbacks counts only after this many messages, and
	// this long.
	minSentForCallback = 20
	callbackDueAfter   = 3 * time.Hour
	// Providers push replies separately from receipts. Among this many recipients, somebody is almost sure to reply.
	minSentForReply = 2000
)

// ReplyFault says why a channel receives no replies, and so no opt-outs.
type ReplyFault struct {
	Cause string                 `json:"cause" enum:"private_url,url_refused,nothing_heard,no_replies" doc:"Its provider cannot reach the callback URL; has refused it; has never called it, though marketing went out hours ago; or has brought receipts but never a reply."`
	Text  provider.BilingualText `json:"text" doc:"What is wrong, and what to do."`
}

// Pull is the status of a channel's pulling of receipts, or of replies.
type Pull struct {
	Topic        provider.Topic `json:"topic" enum:"receipts,replies"`
	FailingSince time.Time      `json:"failing_since,omitzero" required:"false"`
	FailureCode  string         `json:"failure_code,omitempty" doc:"The provider's word for why."`
}

// Recheck is the search for replies that a pull may have lost.
type Recheck struct {
	Since          time.Time `json:"since" doc:"When the loss was noticed."`
	HoldsMarketing bool      `json:"holds_marketing" doc:"Whether marketing waits for it, which is for 15 minutes at most."`
	FailureCode    string    `json:"failure_code,omitempty" doc:"The provider's word for why it fails, once it has for a minute."`
}

var (
	textPrivate = provider.Bilingual("Replies cannot arrive, so opt-outs from marketing are lost: the provider cannot reach this platform’s private address. ",
		"收不到回复，营销短信的退订会丢失：服务商无法访问本平台的内网地址。")
	textRefused = provider.Bilingual("Replies cannot arrive, so opt-outs from marketing are lost: the provider has refused the callback URL as one that it cannot reach. ",
		"收不到回复，营销短信的退订会丢失：服务商无法访问回调地址，已拒绝使用。")
	textGoPublic = provider.Bilingual("Have the operator give the platform a public address, and enter the new callback URL at the provider.",
		"请运维人员为平台设置公网地址，再到服务商处填写新的回调地址。")
	textSilent = provider.Bilingual("Marketing went out hours ago and the provider has never called back, so opt-outs may be lost. ",
		"营销短信已发出数小时，服务商却从未回调，退订可能已丢失。")
	textNoReplies = provider.Bilingual("Thousands of marketing messages have gone out and no reply has ever come, so opt-outs may be lost. ",
		"已发出数千条营销短信，却从未收到回复，退订可能已丢失。")
	textEnterURL = provider.Bilingual("Enter the channel’s callback URL at the provider, for both receipts and replies.", "请到服务商处把回执和上行回复的推送地址都设为此通道的回调地址。")
	textOrPull   = provider.Bilingual(" Or edit the channel to pull replies, which needs no public address.", "也可以编辑通道，改为拉取回复，无需公网地址。")
	textShared   = provider.Bilingual("This channel hears no replies, so opt-outs from marketing may be lost. Ask the administrator to mend it, or market through another.",
		"此通道收不到回复，营销短信的退订可能丢失。请联系管理员处理，或改用其他通道发送营销短信。")
)

// ReplyFaults returns a fault for each of the channels that receives no replies.
func (s *Service) ReplyFaults(ctx context.Context, channels []store.Channel) (map[ident.ID]*ReplyFault, error) {
	faults := map[ident.ID]*ReplyFault{}
	var undecided []ident.ID // These have had no reply yet, and their volume decides whether that is a fault.
	callbackSeen := map[ident.ID]bool{}
	for _, c := range channels {
		sender, _ := s.Sender(c)
		if _, listens := sender.(provider.CallbackReader); c.ReplySeen || c.Deleted || !listens || holdsConnection(sender) {
			continue
		}
		paths, err := s.replyPathsOf(ctx, c)
		switch {
		case err != nil:
			return nil, err
		case paths.replySeen || len(paths.pulls) > 0:
		case !paths.callbackSeen && egress.LooksPrivate(s.publicURL) && !sender.Describe().OnPrivateNetwork:
			faults[c.ID] = s.newReplyFault(c, "private_url", textPrivate, textGoPublic)
		case !paths.callbackSeen && c.CallbackRefused:
			faults[c.ID] = s.newReplyFault(c, "url_refused", textRefused, textGoPublic)
		default:
			undecided = append(undecided, c.ID)
			callbackSeen[c.ID] = paths.callbackSeen
		}
	}
	now := s.ledger.Now()
	sent, err := store.MarketingSince(ctx, s.ledger.DB, now.Add(-ReplyWindow), undecided)
	if err != nil {
		return nil, fmt.Errorf("count recent marketing: %w", err)
	}
	for _, c := range channels {
		var unanswered int64
		for _, tally := range sent {
			if end := tally.Hour.Add(time.Hour); tally.Channel == c.ID && tally.Hour.After(c.RetargetedAt) && now.Sub(end) >= callbackDueAfter {
				unanswered += tally.Messages
			}
		}
		if !callbackSeen[c.ID] && unanswered >= minSentForCallback {
			faults[c.ID] = s.newReplyFault(c, "nothing_heard", textSilent, textEnterURL)
		} else if unanswered >= minSentForReply {
			faults[c.ID] = s.newReplyFault(c, "no_replies", textNoReplies, textEnterURL)
		}
	}
	return faults, nil
}

func holdsConnection(sender provider.Sender) bool {
	_, receives := sender.(provider.Receiver)
	_, pulls := sender.(provider.Puller)
	return receives && !pulls
}

func (s *Service) newReplyFault(c store.Channel, cause string, sentences ...provider.BilingualText) *ReplyFault {
	if kind, _ := s.kind(c.Kind); kind.CanPull {
		sentences = append(sentences, textOrPull)
	}
	fault := &ReplyFault{Cause: cause}
	for _, sentence := range sentences {
		fault.Text = provider.Bilingual(fault.Text.English+sentence.English, fault.Text.Chinese+sentence.Chinese)
	}
	return fault
}

// presentAll is present for several channels, with the reply fault, recheck and pulls of each.
func (s *Service) presentAll(ctx context.Context, to ident.Merchant, channels ...store.Channel) ([]Channel, error) {
	faults, err := s.ReplyFaults(ctx, channels)
	if err != nil {
		return nil, err
	}
	pulls, err := store.Pulls(ctx, s.ledger.DB, IDs(channels)...)
	return xslices.Map(channels, func(c store.Channel) Channel {
		shown := s.present(c, to)
		shown.ReplyFault = faults[c.ID]
		if shown.ReplyFault != nil && c.Merchant != to {
			shown.ReplyFault.Text = textShared
		}
		if r := c.Recheck; !r.Since.IsZero() {
			shown.Recheck = &Recheck{r.Since, r.HoldsMarketing(s.ledger.Now()), r.FailureCode}
		}
		for _, pull := range pulls {
			if pull.Channel == c.ID && c.Merchant == to {
				shown.Pulls = append(shown.Pulls, Pull{pull.Topic, pull.FailingSince, pull.FailureCode})
			}
		}
		return shown
	}), err
}

func (s *Service) presentOne(ctx context.Context, to ident.Merchant, c store.Channel) (Channel, error) {
	shown, err := s.presentAll(ctx, to, c)
	if err != nil {
		return Channel{}, err
	}
	return shown[0], nil
}
