package message

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// maxTestsPerDay keeps tests from being used as a campaign, since they skip the send window, the caps and approval.
	maxTestsPerDay = 50
	// testTTL keeps a test that a hold has delayed from being sent at night, since no send window applies to it.
	testTTL = time.Hour
)

var errTooManyTests = problem.Define(problem.TooMany, "too_many_tests",
	"a merchant may send %d test messages in 24 hours, and has %d left", "每个商户 24 小时内最多发送 %d 条测试短信，目前还剩 %d 条")

// TestRequest is a request to send a campaign's text to some of the staff's own phones.
type TestRequest struct {
	Version  ident.ID
	Channels []ident.ID
	// SampleRecipient is the customer whose values the text shows, or zero. If it has no values, they are read from the
	// directory.
	SampleRecipient sms.Recipient
	Phones          []phone.Number
	// ChannelTest is set for the test of a channel, which has made-up values and expires sooner.
	ChannelTest bool
}

// SendTests adds one test message for each number, in a batch of their own. It adds all or none.
func (s *Service) SendTests(ctx context.Context, merchant ident.Merchant, zone string, request TestRequest) (sent []Message, err error) {
	filled, err := s.templates.FillVersion(ctx, merchant, request.Version, request.SampleRecipient.Phone)
	if err != nil {
		return nil, problem.In("template_id", err)
	}
	if len(request.SampleRecipient.Values) > 0 {
		filled.To = request.SampleRecipient
	}
	if request.ChannelTest {
		filled.To.Values = slices.Repeat([]string{sampleValue}, len(filled.To.Values))
	}
	var recipients []sms.Recipient
	for _, number := range slices.Compact(slices.Sorted(slices.Values(request.Phones))) {
		to := sms.Recipient{Phone: number, Values: filled.To.Values}
		if _, _, err := filled.Wording.Render(to); err != nil {
			return nil, problem.In("customer_id", err)
		}
		recipients = append(recipients, to)
	}
	err = s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		used, err := store.TestsSince(ctx, tx.SQL, merchant, tx.Now.Add(-24*time.Hour))
		if err != nil {
			return err
		}
		if used+len(recipients) > maxTestsPerDay {
			return errTooManyTests.New(maxTestsPerDay, maxTestsPerDay-used).After(time.Hour)
		}
		batch, err := s.createTestBatch(ctx, tx, merchant, zone, filled.Version, request)
		if err != nil {
			return err
		}
		messages := make([]messaging.Message, len(recipients))
		sent = make([]Message, len(recipients))
		for i, to := range recipients {
			messages[i] = ledger.NewMessage(filled.Wording, to, int64(ident.New()), tx.Now)
			sent[i] = view{batch.Batch, filled.Wording}.present(messages[i])
		}
		return batch.Add(messages...)
	})
	return sent, err
}

func (s *Service) createTestBatch(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, zone string, version store.Version, request TestRequest) (*ledger.Batch, error) {
	fresh := store.Batch{
		ID: ident.New(), Merchant: merchant, Kind: policy.TestBatch, Source: version.Template, Version: version, Channels: request.Channels,
		Timezone: zone, TraceID: trace.ID(ctx), ExpiresAt: tx.Now.Add(testTTL), State: messaging.BatchOpen,
	}
	if request.ChannelTest {
		fresh.ExpiresAt = tx.Now.Add(channelTestTTL)
	}
	if err := route.Choose(ctx, tx.SQL, &fresh); err != nil {
		return nil, err
	}
	batch, err := tx.AddBatch(ctx, fresh)
	if err != nil || request.SampleRecipient.Phone == "" {
		return batch, err
	}
	return batch, store.AddTestModel(ctx, tx.SQL, batch.Batch, s.ledger.Digest(merchant, string(request.SampleRecipient.Phone)))
}
