package chat

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Limits are the limits of provider.Description. Set the rate a little under the service's own, since calls that leave
// evenly do not arrive evenly.
type Limits struct {
	MaxPerSecond float64
	MaxTextBytes int
}

func (l Limits) describe(target *egress.Target, destination string) provider.Description {
	return provider.Description{
		Host: target.Host(), BatchSize: 1, Destination: destination, RateLimit: l.MaxPerSecond, MaxTextBytes: l.MaxTextBytes,
	}
}

func jsonTarget(client *egress.Client, field, url string) (*egress.Target, error) {
	target, err := client.Target(url, http.Header{"Content-Type": {"application/json; charset=utf-8"}})
	return target, problem.In("config."+field, err)
}

// URLField is a robot's URL, which is all that anyone needs to post as it.
func URLField() provider.Field {
	return provider.Field{Name: "url", Type: provider.Secret, Required: true, Label: provider.Bilingual("Webhook URL", "Webhook 地址")}
}

// SecretField is the key of a robot that can check signatures.
func SecretField() provider.Field {
	return provider.Field{
		Name: "secret", Type: provider.Secret, Label: provider.Bilingual("Signing secret", "签名密钥"),
		Hint: provider.Bilingual("Needed if signing is on in the robot’s security settings.", "机器人的安全设置中启用了签名时必填。"),
	}
}

// Robot describes a service's API for posting a text to one group.
type Robot struct {
	Limits
	Compose func(text string) egress.Request
	Read    func([]provider.Message, egress.Response) provider.Answer
}

// Open returns the sender for the URL in a URLField.
func (r Robot) Open(client *egress.Client, url string) (provider.Sender, error) {
	target, err := jsonTarget(client, "url", url)
	if err != nil {
		return nil, err
	}
	return &robotSender{robot: r, target: target, url: url}, nil
}

type robotSender struct {
	robot  Robot
	target *egress.Target
	url    string
}

func (s *robotSender) Describe() provider.Description { return s.robot.describe(s.target, s.url) }

func (s *robotSender) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	response, err := s.target.Do(ctx, s.robot.Compose(sanitize(messages[0].Text)))
	if err != nil {
		return provider.Unanswered(messages, err)
	}
	return s.robot.Read(messages, response)
}

// Check only connects, since a robot's only call posts a message.
func (s *robotSender) Check(ctx context.Context) provider.Result {
	return provider.CheckConnection(ctx, s.target)
}
