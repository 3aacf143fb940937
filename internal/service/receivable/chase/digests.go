package chase

import (
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// maxDryRunDigests is how many digests a dry run writes out. It counts them all.
const maxDryRunDigests = 100

var errNoDigest = problem.Define(problem.NotFound, "digest_not_found", "there is no such digest", "提醒不存在")

// DigestHead says whom a digest is for, and sums it up.
type DigestHead struct {
	Type          string              `json:"type" enum:"digest,escalation,stale" doc:"stale tells finance that the data is old."`
	Recipient     string              `json:"recipient" doc:"A staff code."`
	RecipientName string              `json:"recipient_name"`
	BusinessDate  string              `json:"business_date" format:"date"`
	DataAsOf      string              `json:"data_as_of" format:"date"`
	ItemCount     int64               `json:"item_count"`
	Totals        []store.DigestTotal `json:"totals" nullable:"false"`
}

// Digest is one message to one person.
type Digest struct {
	ID ident.ID `json:"id"`
	DigestHead
	State     string    `json:"state" enum:"queued,sending,sent,waiting,withdrawn,superseded" doc:"waiting is the compensation queue."`
	Reason    string    `json:"reason,omitempty" doc:"Why its last try ended."`
	ChannelID ident.ID  `json:"channel_id,omitempty" doc:"The one that took it."`
	MessageID string    `json:"message_id,omitempty" doc:"Of its last try."`
	Announced bool      `json:"announced" doc:"Whether an SMS has said that it is waiting."`
	RetryAt   time.Time `json:"retry_at,omitzero" required:"false"`
	CreatedAt time.Time `json:"created_at"`
}

// DigestText is what a digest says, without what has been paid since.
type DigestText struct {
	DigestHead
	Text  string       `json:"text"`
	Items []DigestItem `json:"items" nullable:"false"`
}

func (d *merchantState) headOf(digest store.Digest) DigestHead {
	to := d.addressee(digest.Person)
	return DigestHead{
		Type: digest.Type, Recipient: to.Code, RecipientName: to.Name, BusinessDate: digest.Date.String(), DataAsOf: digest.AsOf.String(),
		ItemCount: digest.Items, Totals: digest.Totals,
	}
}

func (d *merchantState) present(digest store.Digest) Digest {
	shown := Digest{
		ID: digest.ID, DigestHead: d.headOf(digest), State: digest.State, Reason: digest.Reason, ChannelID: digest.Channel,
		Announced: digest.Announced, CreatedAt: digest.CreatedAt,
	}
	if digest.Message.Batch != 0 {
		shown.MessageID = digest.Message.String()
	}
	if digest.State == store.Waiting {
		shown.RetryAt = digest.RetryAt
	}
	return shown
}

func (d *merchantState) textOf(digest store.Digest, body content) DigestText {
	digest.Items, digest.Totals = int64(len(body.items)), body.totals
	text := phrasesIn(d.policy.Language).text(digest, d.addressee(digest.Person), body, d.policy.MaxLines)
	return DigestText{DigestHead: d.headOf(digest), Text: text, Items: body.items}
}

// DigestFilter picks digests.
type DigestFilter struct {
	page.Request
	State        string `query:"state" enum:"queued,sending,sent,waiting,withdrawn,superseded"`
	BusinessDate string `query:"business_date" maxLength:"10"`
}

// Digests lists a merchant's digests, newest first.
func (s *Service) Digests(ctx context.Context, merchant store.Merchant, filter DigestFilter) (page.Of[Digest], error) {
	date, err := date.ParseOr(filter.BusinessDate, date.Always)
	if err != nil {
		return page.Of[Digest]{}, problem.In("business_date", err)
	}
	state, err := s.loadStateFor(ctx, merchant)
	if err != nil {
		return page.Of[Digest]{}, err
	}
	digests, err := page.Read(filter.Request, ident.ID(math.MaxInt64), func(d store.Digest) ident.ID { return d.ID },
		func(before ident.ID, limit int) ([]store.Digest, error) {
			return store.DigestsBefore(ctx, state.db, merchant.ID, filter.State, date, before, limit)
		})
	return page.Map(digests, state.present), err
}

// Read returns what a digest says.
func (s *Service) Read(ctx context.Context, merchant store.Merchant, id ident.ID) (DigestText, error) {
	state, err := s.loadStateFor(ctx, merchant)
	if err != nil {
		return DigestText{}, err
	}
	return state.read(ctx, id)
}

func (d *merchantState) read(ctx context.Context, id ident.ID) (DigestText, error) {
	digest, err := store.GetDigest(ctx, d.db, d.ID, id)
	if err != nil {
		return DigestText{}, db.OrElse(err, errNoDigest.New())
	}
	body, err := d.contentOf(ctx, digest)
	return d.textOf(digest, body), err
}

// DryRun is what the first scan of a date would push.
type DryRun struct {
	DigestCount int          `json:"digest_count"`
	ItemCount   int          `json:"item_count"`
	Digests     []DigestText `json:"digests" nullable:"false" doc:"The first 100, each with as many items as its text."`
}

// DryRun shows what a scan would send on a date, or today, with change applied to the policy. It stores and sends
// nothing.
func (s *Service) DryRun(ctx context.Context, merchant store.Merchant, businessDate string, change PolicyChange) (run DryRun, err error) {
	state, err := s.loadStateFor(ctx, merchant)
	if err != nil {
		return run, err
	}
	date, err := date.ParseOr(businessDate, state.today)
	if err != nil {
		return run, problem.In("business_date", err)
	}
	if state.policy, err = s.proposedPolicy(ctx, merchant, change); err != nil {
		return run, err
	}
	p, err := state.plan(ctx, date, 0)
	if err != nil {
		return run, err
	}
	run = DryRun{DigestCount: len(p.drafts), Digests: []DigestText{}}
	for i, d := range p.drafts {
		run.ItemCount += len(d.items)
		if i >= maxDryRunDigests {
			continue
		}
		body, err := state.describe(ctx, p.digestOf(d), p.grade(d.items))
		if err != nil {
			return run, err
		}
		text := state.textOf(p.digestOf(d), body)
		text.Items = text.Items[:min(len(text.Items), state.policy.MaxLines)]
		run.Digests = append(run.Digests, text)
	}
	return run, nil
}
