package message

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// channelTestTTL is short, since a test that is sent later is of no use to the person who asked for it.
	channelTestTTL          = time.Minute
	channelTestPollInterval = 50 * time.Millisecond
	// sampleValue fills every variable in the test of an SMS channel.
	sampleValue = "123456"
)

var errOff = problem.Define(problem.Conflict, "channel_off",
	"a channel that is off sends nothing; turn it on, with a roll-out to only this recipient if need be", "已停用的通道不能发送；请先启用，必要时用灰度名单限定收件人")

// ChannelTest says whom a test of a channel goes to.
type ChannelTest struct {
	To         string   `json:"to,omitempty" maxLength:"254" doc:"A phone number or a staff address. Without one, only a robot or a webhook is sent anything."`
	TemplateID ident.ID `json:"template_id,omitempty" doc:"Needed with a phone number."`
}

// The values of TestResult.Proved.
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

// TestChannel checks a channel's connection. If there is a recipient, it then sends a message through the ledger like
// any other, and waits for the first answer. A test message that is still pending then is withdrawn. Last, it tries the
// channel's pulls of receipts and replies.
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
		result, err = s.tryMessage(ctx, c, zone, test, result)
		if err != nil {
			return TestResult{}, err
		}
	}
	if puller, pulls := sender.(provider.Puller); pulls && result.Outcome == provider.Accepted {
		if failed, code := puller.TryPulls(ctx, s.inboxOf(c)); code != "" {
			result.Outcome = provider.NotTaken
			result.Code = code
			result.FailedPull = failed.Topic
		}
	}
	return result, nil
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
