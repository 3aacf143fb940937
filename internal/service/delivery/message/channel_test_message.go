package message

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/sandbox"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

func (s *Service) tryMessage(ctx context.Context, c store.Channel, zone string, test ChannelTest, result TestResult) (TestResult, error) {
	sent, err := s.sendTest(ctx, c, zone, test)
	if err != nil {
		return TestResult{}, err
	}
	answer, err := s.firstAnswer(ctx, c, sent)
	if err != nil {
		return TestResult{}, err
	}
	result.Outcome = answer.Outcome
	result.Code = answer.Code
	result.MessageID = sent.String()
	if answer.Outcome == provider.Accepted && c.Kind != sandbox.Name {
		result.Proved = provedMessage
	}
	return result, nil
}

func (s *Service) sendTest(ctx context.Context, c store.Channel, zone string, test ChannelTest) (id messaging.MessageID, err error) {
	if c.Staff {
		const words = "鸿雁测试消息 / A test from Hongyan"
		ids, err := s.Notify(ctx, c.Merchant, []ident.ID{c.ID}, messaging.Notification{
			Recipient: messaging.TestRecipient, Subject: words, Text: words, Addresses: map[string]string{c.Address: test.To},
			Event: messaging.Envelope("channel.test", s.ledger.Now(), map[string]any{"channel_id": c.ID}), ExpiresAt: s.ledger.Now().Add(channelTestTTL),
		})
		if err != nil {
			return id, err
		}
		return ids[0], nil
	}
	number, err := phone.Parse(test.To, c.Region)
	if err != nil {
		return id, problem.In("to", err)
	}
	chosen, err := template.Find(ctx, s.ledger.DB, c.Merchant, test.TemplateID)
	if err != nil {
		return messaging.MessageID{}, problem.In("template_id", err)
	}
	sent, err := s.SendTests(ctx, c.Merchant, zone, TestRequest{Version: chosen.Current.ID, Channels: []ident.ID{c.ID}, Phones: []phone.Number{number}, ChannelTest: true})
	if err != nil {
		return id, err
	}
	return messaging.ParseMessageID(sent[0].ID), nil
}

// firstAnswer polls the ledger for the result of a test message, since any node may make the call. It withdraws a
// message that would be retried or sent later, even if the caller has gone away.
func (s *Service) firstAnswer(ctx context.Context, c store.Channel, id messaging.MessageID) (provider.Result, error) {
	waiting, cancel := context.WithTimeout(ctx, c.Timeout()+5*time.Second)
	defer cancel()
	ctx = context.WithoutCancel(ctx)
	for {
		batch, m, err := find(ctx, s.ledger.DB, c.Merchant, id)
		if err != nil {
			return provider.Result{}, err
		}
		timedOut := waiting.Err() != nil
		switch {
		case m.State == messaging.Pending && (m.Attempts > 0 || timedOut):
			if err := s.withdrawTest(ctx, c.Merchant, id); err != nil {
				return provider.Result{}, fmt.Errorf("withdraw test message: %w", err)
			}
		case timedOut || m.State != messaging.Pending && m.State != messaging.Sending:
			attempts, err := store.Attempts(ctx, s.ledger.DB, batch, id.Seq)
			return testResultOf(m, attempts, c), err
		}
		time.Sleep(channelTestPollInterval)
	}
}

func (s *Service) withdrawTest(ctx context.Context, merchant ident.Merchant, id messaging.MessageID) error {
	return s.ledger.WriteBatch(ctx, merchant, id.Batch, func(batch *ledger.Batch) error {
		m, found, err := batch.Message(ctx, id.Seq)
		if found && m.State == messaging.Pending {
			batch.Drop(&m, messaging.Cancelled, messaging.Withdrawn, "")
		}
		return err
	})
}

func testResultOf(m messaging.Message, attempts []store.Attempt, c store.Channel) provider.Result {
	switch {
	case m.State == messaging.Accepted || m.State == messaging.Delivered:
		return provider.Result{Outcome: provider.Accepted}
	case m.State == messaging.Sending || m.State == messaging.Unknown:
		return provider.Result{Outcome: provider.Unknown, Code: cmp.Or(m.Code, string(m.Reason))}
	case len(attempts) > 0 && m.State != messaging.Undelivered:
		return attempts[len(attempts)-1].Result
	case m.Reason == messaging.Withdrawn:
		return provider.Result{Outcome: provider.NotTaken, Code: cmp.Or(c.FailureCode, "still_waiting")}
	}
	return provider.Result{Outcome: provider.Rejected, Code: cmp.Or(m.Code, string(m.Reason), m.State.String())}
}
