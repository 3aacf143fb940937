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
	// What no channel has taken by then goes to the compensation queue, and is composed afresh for its next try.
	noteLifetime   = 30 * time.Minute
	digestsPerPage = 200
)

// courier takes one merchant's digests to the ledger, and keeps what became of them until it saves.
type courier struct {
	*desk
	deps     *Deps
	channels []Channel
	moves    [][2]store.Digest
}

// eachPage gives a courier a merchant's digests in a state, and saves after each page.
func (s *Service) eachPage(ctx context.Context, merchant ident.Merchant, state string, serve func(*courier, context.Context, []store.Digest) error) error {
	for after := ident.ID(0); ; {
		digests, err := store.DigestsIn(ctx, s.deps.DB, merchant, state, after, digestsPerPage)
		if err != nil || len(digests) == 0 {
			return err
		}
		c := &courier{deps: &s.deps}
		if c.desk, err = s.deskOf(ctx, merchant); err != nil {
			return err
		}
		if c.channels, err = s.deps.Channels(ctx, merchant); err != nil {
			return err
		}
		if err := errors.Join(serve(c, ctx, digests), c.save(ctx)); err != nil {
			return err
		}
		after = digests[len(digests)-1].ID
	}
}

func (c *courier) move(from, to store.Digest) { c.moves = append(c.moves, [2]store.Digest{from, to}) }

func (c *courier) save(ctx context.Context) error {
	if len(c.moves) == 0 {
		return nil
	}
	return c.db.Write(ctx, func(tx *db.Tx) (err error) {
		for i := 0; i < len(c.moves) && err == nil; i++ {
			err = store.MoveDigest(ctx, tx, c.moves[i][0], c.moves[i][1])
		}
		return err
	})
}

func (c *courier) waysTo(digest store.Digest) ways {
	return waysAmong(c.policy.orderFor(c.reader(digest.Person).Role), c.channels)
}

// push puts a merchant's queued digests into the ledger. Each try has a key, so a crash or a second node enters none twice.
func (s *Service) push(ctx context.Context, merchant ident.Merchant) error {
	turn, _ := s.pushing.LoadOrStore(merchant, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()
	return s.eachPage(ctx, merchant, store.Queued, (*courier).post)
}

// parcel is notes that enter the ledger together.
type parcel struct {
	channels      []ident.ID
	notifications []messaging.Notification
	from, to      []store.Digest
	items         int64
}

func (c *courier) post(ctx context.Context, digests []store.Digest) error {
	var p parcel
	for _, digest := range digests {
		says, err := c.contentOf(ctx, digest)
		if err != nil {
			return err
		}
		next, ways := digest, c.waysTo(digest)
		next.Items, next.Totals, next.SeenRevision = int64(len(says.items)), says.totals, c.revision
		switch {
		case next.Items == 0 && digest.Type != staleData:
			next.State, next.Reason = store.Withdrawn, ""
			c.move(digest, next)
		case ways.notes == nil:
			err = c.giveUp(ctx, digest, next, messaging.NoChannel)
		default:
			if !slices.Equal(p.channels, ways.notes) || p.items > itemsPerCommit {
				err, p = c.send(ctx, p), parcel{channels: ways.notes}
			}
			p.notifications, p.from, p.to, p.items = append(p.notifications, c.noteOf(digest, says)), append(p.from, digest), append(p.to, next), p.items+next.Items
		}
		if err != nil {
			return err
		}
	}
	return c.send(ctx, p)
}

func (c *courier) send(ctx context.Context, p parcel) error {
	if len(p.notifications) == 0 {
		return nil
	}
	ids, err := c.deps.Notifications.Notify(ctx, c.ID, p.channels, p.notifications...)
	if err != nil {
		return err
	}
	for i, next := range p.to {
		next.State, next.Message = store.Sending, ids[i]
		c.move(p.from[i], next)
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

func (c *courier) noteOf(digest store.Digest, says content) messaging.Notification {
	to, words, now := c.reader(digest.Person), wordsIn(c.policy.Language), c.deps.Clock().UTC().Truncate(time.Millisecond)
	notification := messaging.Notification{
		Recipient: to.Code, Addresses: to.Addresses, Confidential: true,
		Subject: words.subject(digest), Text: words.text(digest, to, says, c.policy.MostLines),
		Event: messaging.Envelope(messaging.Event("receivables."+digest.Type), now, event{
			Recipient: to.Code, BusinessDate: digest.Date.String(), DataAsOf: digest.AsOf.String(), Items: says.items, Totals: says.totals,
		}),
		EventID: digest.ID.String(), Key: fmt.Sprint("digest ", digest.ID, " ", digest.Tries), ExpiresAt: now.Add(noteLifetime), TraceID: digest.TraceID,
	}
	if len(says.items) > 0 {
		notification.Personal = fmt.Sprintf(words.link, linkTo(c.deps, digest, to))
	}
	return notification
}

// announce says by SMS that a digest is waiting, at most once a day to one person, and reports whether it has.
func (c *courier) announce(ctx context.Context, digest store.Digest) (bool, error) {
	to, channels := c.reader(digest.Person), c.waysTo(digest).sms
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
