package message

import (
	"cmp"
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/sandbox"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

const (
	// A test that has not gone by then is of no use to the one who pressed the button.
	channelTestTTL          = time.Minute
	channelTestPollInterval = 50 * time.Millisecond
	// What a test of an SMS channel puts in a variable.
	sampleValue = "123456"
)

var errOff = problem.Define(problem.Conflict, "channel_off",
	"a channel that is off sends nothing; turn it on, with a roll-out to only this recipient if need be", "已停用的通道不能发送；请先启用，必要时用灰度名单限定收件人")

// ChannelTest says whom a test of a channel goes to.
type ChannelTest struct {
	To         string   `json:"to,omitempty" maxLength:"254" doc:"A phone number or a staff address. Without one, only a robot or a webhook is sent anything."`
	TemplateID ident.ID `json:"template_id,omitempty" doc:"Needed with a phone number."`
}

// How much a test has shown.
const (
	provedNothing     = "nothing"
	provedConnection  = "connection"
	provedCredentials = "credentials"
	provedMessage     = "message"
)

// TestResult is how a test of a channel went.
type TestResult struct {
	Outcome    provider.Outcome `json:"outcome" enum:"accepted,rejected,retry,not_taken,refused,unapproved,unknown" doc:"accepted if nothing went wrong. See proved for how much was tried."`
	Proved     string           `json:"proved" enum:"nothing,connection,credentials,message" doc:"The most that worked: the host took a connection, which says nothing of a path or a token; the provider took the credentials; it took a message. A sandbox proves nothing."`
	Code       string           `json:"code,omitempty" doc:"The provider's word for what is not, or why the message did not go."`
	FailedPull provider.Topic   `json:"failed_pull,omitempty" enum:"receipts,replies" doc:"Set if all that went wrong is that these could not be pulled. Sending does not depend on that."`
	MessageID  string           `json:"message_id,omitempty" doc:"Set if a message was sent, beside the check of the connection."`
}

// TestChannel checks a channel's connection. Where there is somebody to send to, it then sends through the ledger like
// any other message, and waits for the first answer. What has not gone when it answers never goes. Last, it pulls
// what the channel pulls.
func (s *Service) TestChannel(ctx context.Context, merchant ident.Merchant, zone string, id ident.ID, test ChannelTest) (TestResult, error) {
	c, err := channel.Own(ctx, s.ledger.DB, merchant, id)
	if err != nil {
		return TestResult{}, err
	}
	sender, err := s.channels.Sender(c)
	if err != nil {
		return TestResult{}, err
	}
	sends := test.To != "" || c.Staff && c.Address == ""
	if !c.Enabled && sends {
		return TestResult{}, errOff.New()
	}
	result := checkConnection(ctx, c, sender)
	if result.Outcome == provider.Accepted && sends {
		if result, err = s.tryMessage(ctx, c, zone, test, result); err != nil {
			return TestResult{}, err
		}
	}
	if puller, pulls := sender.(provider.Puller); pulls && result.Outcome == provider.Accepted {
		if failed, code := puller.TryPulls(ctx, s.inboxOf(c)); code != "" {
			result.Outcome, result.Code, result.FailedPull = provider.NotTaken, code, failed.Topic
		}
	}
	return result, nil
}

func (s *Service) tryMessage(ctx context.Context, c store.Channel, zone string, test ChannelTest, result TestResult) (TestResult, error) {
	sent, err := s.sendTest(ctx, c, zone, test)
	if err != nil {
		return TestResult{}, err
	}
	answer, err := s.firstAnswer(ctx, c, sent)
	if result.Outcome, result.Code, result.MessageID = answer.Outcome, answer.Code, sent.String(); answer.Outcome == provider.Accepted && c.Kind != sandbox.Name {
		result.Proved = provedMessage
	}
	return result, err
}

func checkConnection(ctx context.Context, c store.Channel, sender provider.Sender) TestResult {
	checker, canCheck := sender.(provider.Checker)
	if !canCheck {
		return TestResult{Outcome: provider.Accepted, Proved: provedNothing}
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout())
	defer cancel()
	switch checked := checker.Check(ctx); checked.Outcome {
	case provider.Accepted:
		return TestResult{Outcome: provider.Accepted, Proved: provedCredentials}
	case provider.Reached:
		return TestResult{Outcome: provider.Accepted, Proved: provedConnection}
	default:
		return TestResult{Outcome: checked.Outcome, Code: checked.Code, Proved: provedNothing}
	}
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
	sent, err := s.SendTests(ctx, c.Merchant, zone, Trial{Version: chosen.Current.ID, Channels: []ident.ID{c.ID}, Phones: []phone.Number{number}, Probe: true})
	if err != nil {
		return id, err
	}
	return messaging.ParseMessageID(sent[0].ID), nil
}

// firstAnswer watches the ledger, since any node may make the call. It withdraws a message that would be tried again or
// later, even if the caller has hung up.
func (s *Service) firstAnswer(ctx context.Context, c store.Channel, id messaging.MessageID) (provider.Result, error) {
	waiting, cancel := context.WithTimeout(ctx, c.Timeout()+5*time.Second)
	defer cancel()
	for ctx := context.WithoutCancel(ctx); ; time.Sleep(channelTestPollInterval) {
		batch, m, err := find(ctx, s.ledger.DB, c.Merchant, id)
		if err != nil {
			return provider.Result{}, err
		}
		switch over := waiting.Err() != nil; {
		case m.State == messaging.Pending && (m.Attempts > 0 || over):
			if err := s.withdrawTest(ctx, c.Merchant, id); err != nil {
				return provider.Result{}, err
			}
		case over || m.State != messaging.Pending && m.State != messaging.Sending:
			attempts, err := store.Attempts(ctx, s.ledger.DB, batch, id.Seq)
			return testResultOf(m, attempts, c), err
		}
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
