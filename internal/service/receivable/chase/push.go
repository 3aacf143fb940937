package chase

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

const (
	// A digest that no channel takes within notificationTTL goes to the compensation queue, and is composed again for
	// its next try.
	notificationTTL = 30 * time.Minute
	digestsPerPage  = 200
)

// digestSender sends one page of a merchant's digests to the ledger, and buffers their state transitions until save.
type digestSender struct {
	*merchantState
	deps        *Deps
	channels    []Channel
	transitions []digestTransition
}

// digestTransition is a digest as it was read, and as it is to be stored.
type digestTransition struct{ from, to store.Digest }

// eachPage calls handle for each page of a merchant's digests in a state, and saves the transitions after each page.
func (s *Service) eachPage(ctx context.Context, merchant ident.Merchant, state string, handle func(*digestSender, context.Context, []store.Digest) error) error {
	for after := ident.ID(0); ; {
		digests, err := store.DigestsIn(ctx, s.deps.DB, merchant, state, after, digestsPerPage)
		if err != nil || len(digests) == 0 {
			return err
		}
		c := &digestSender{deps: &s.deps}
		if c.merchantState, err = s.loadState(ctx, merchant); err != nil {
			return err
		}
		if c.channels, err = s.deps.Channels(ctx, merchant); err != nil {
			return fmt.Errorf("list channels: %w", err)
		}
		if err := errors.Join(handle(c, ctx, digests), c.save(ctx)); err != nil {
			return err
		}
		after = digests[len(digests)-1].ID
	}
}

func (c *digestSender) transition(from, to store.Digest) {
	c.transitions = append(c.transitions, digestTransition{from, to})
}

func (c *digestSender) save(ctx context.Context) error {
	if len(c.transitions) == 0 {
		return nil
	}
	return c.db.Write(ctx, func(tx *db.Tx) error {
		for _, t := range c.transitions {
			if err := store.UpdateDigest(ctx, tx, t.from, t.to); err != nil {
				return fmt.Errorf("update digest: %w", err)
			}
		}
		return nil
	})
}

func (c *digestSender) routeFor(digest store.Digest) route {
	return newRoute(c.policy.orderFor(c.recipient(digest.Person).Role), c.channels)
}

// push puts a merchant's queued digests into the ledger. Each try has a key, so a crash or a second node enters none twice.
func (s *Service) push(ctx context.Context, merchant ident.Merchant) error {
	mutex, _ := s.pushing.LoadOrStore(merchant, new(sync.Mutex))
	mutex.(*sync.Mutex).Lock()
	defer mutex.(*sync.Mutex).Unlock()
	return s.eachPage(ctx, merchant, store.Queued, (*digestSender).sendQueued)
}

// notificationBatch holds notifications for the same channels, which enter the ledger in one call.
type notificationBatch struct {
	channels      []ident.ID
	notifications []messaging.Notification
	from, to      []store.Digest
	items         int64
}

func (c *digestSender) sendQueued(ctx context.Context, digests []store.Digest) error {
	var p notificationBatch
	for _, digest := range digests {
		body, err := c.contentOf(ctx, digest)
		if err != nil {
			return fmt.Errorf("compose digest: %w", err)
		}
		next, channels := digest, c.routeFor(digest)
		next.Items, next.Totals = int64(len(body.items)), body.totals
		next.SeenRevision = c.revision
		switch {
		case next.Items == 0 && digest.Type != staleData:
			next.State, next.Reason = store.Withdrawn, ""
			c.transition(digest, next)
		case channels.notifications == nil:
			if err := c.queueForRetry(ctx, digest, next, messaging.NoChannel); err != nil {
				return err
			}
		default:
			if !slices.Equal(p.channels, channels.notifications) || p.items > itemsPerCommit {
				if err := c.send(ctx, p); err != nil {
					return err
				}
				p = notificationBatch{channels: channels.notifications}
			}
			p.notifications = append(p.notifications, c.notificationFor(digest, body))
			p.from = append(p.from, digest)
			p.to = append(p.to, next)
			p.items += next.Items
		}
	}
	return c.send(ctx, p)
}

func (c *digestSender) send(ctx context.Context, p notificationBatch) error {
	if len(p.notifications) == 0 {
		return nil
	}
	ids, err := c.deps.Notifications.Notify(ctx, c.ID, p.channels, p.notifications...)
	if err != nil {
		return fmt.Errorf("send notifications: %w", err)
	}
	for i, next := range p.to {
		next.State, next.Message = store.Sending, ids[i]
		c.transition(p.from[i], next)
	}
	return nil
}

// event is the data of a webhook.
type event struct {
	Recipient    string              `json:"recipient"`
	BusinessDate string              `json:"business_date"`
	DataAsOf     string              `json:"data_as_of"`
	Items        []DigestItem        `json:"items"`
	Totals       []store.DigestTotal `json:"totals"`
}

func (c *digestSender) notificationFor(digest store.Digest, body content) messaging.Notification {
	to := c.recipient(digest.Person)
	words := phrasesIn(c.policy.Language)
	now := c.deps.Clock().UTC().Truncate(time.Millisecond)
	notification := messaging.Notification{
		Recipient: to.Code, Addresses: to.Addresses, Confidential: true,
		Subject: words.subject(digest), Text: words.text(digest, to, body, c.policy.MaxLines),
		Event: messaging.Envelope(messaging.Event("receivables."+digest.Type), now, event{
			Recipient: to.Code, BusinessDate: digest.Date.String(), DataAsOf: digest.AsOf.String(), Items: body.items, Totals: body.totals,
		}),
		EventID: digest.ID.String(), Key: fmt.Sprint("digest ", digest.ID, " ", digest.Tries), ExpiresAt: now.Add(notificationTTL), TraceID: digest.TraceID,
	}
	if len(body.items) > 0 {
		notification.Personal = fmt.Sprintf(words.link, linkTo(c.deps, digest, to))
	}
	return notification
}

// announce says by SMS that a digest is waiting, at most once a day to one person, and reports whether it has.
func (c *digestSender) announce(ctx context.Context, digest store.Digest) (bool, error) {
	to, channels := c.recipient(digest.Person), c.routeFor(digest).sms
	if digest.Announced || channels == nil || to.Addresses["phone"] == "" {
		return digest.Announced, nil
	}
	ctx = trace.With(ctx, digest.TraceID)
	err := c.deps.Announce(ctx, c.Merchant, Announcement{
		Key: fmt.Sprint("digest waiting ", to.ID, " ", c.today), To: phone.Number(to.Addresses["phone"]), Template: c.policy.SMSTemplateID, Channels: channels,
	})
	if cause := problem.From(err); cause != nil && cause.Kind != problem.Unavailable {
		c.deps.Log.DebugContext(ctx, "a digest could not be announced", "merchant", c.ID, "code", cause.Code)
		return false, nil
	}
	return err == nil, err
}
