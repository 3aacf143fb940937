package aliyun

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

const (
	defaultTokenEndpoint = "https://dybaseapi.aliyuncs.com" //nolint:gosec // It is a host.
	defaultQueueEndpoint = "https://1943695596114318.mns.cn-hangzhou.aliyuncs.com"
	// A pull brings few items, so one reader would take hours over a large campaign's reports.
	backlogWorkers = 7
)

var (
	queueName    = regexp.MustCompile(`^[A-Za-z\d][A-Za-z\d-]{0,255}$`)
	errQueueName = problem.Define(problem.Invalid, "invalid_config",
		"give the queue's name as Aliyun's console shows it, as in Alicom-Queue-1234-%s", "须为阿里云控制台显示的队列名称，如 Alicom-Queue-1234-%s")
	errOneQueue = problem.Define(problem.Invalid, "invalid_config", "replies and reports each have a queue of their own", "上行回复和状态报告的队列不能相同")
)

// queues is the part of the configuration for pulling.
type queues struct {
	ReplyQueue    string `json:"reply_queue"`
	ReportQueue   string `json:"report_queue"`
	TokenEndpoint string `json:"token_endpoint"`
	QueueEndpoint string `json:"queue_endpoint"`
}

type puller struct {
	*sender
	smsapi.Feeds
}

// withQueues makes a sender a provider.Puller if it names a queue.
func withQueues(client *egress.Client, s *sender) (provider.Sender, error) {
	c := s.config
	tokens, err := smsapi.EndpointAt(client, "token_endpoint", cmp.Or(c.TokenEndpoint, s.relatedEndpoint(defaultTokenEndpoint)), nil)
	if err != nil {
		return nil, err
	}
	host, err := smsapi.EndpointAt(client, "queue_endpoint", cmp.Or(c.QueueEndpoint, s.relatedEndpoint(defaultQueueEndpoint)), nil)
	if err != nil {
		return nil, err
	}
	s.queueHosts = tokens.Host() + " " + host.Host()
	if c.ReplyQueue != "" && strings.EqualFold(c.ReplyQueue, c.ReportQueue) {
		return nil, errOneQueue.New().At("config.reply_queue")
	}
	var feeds smsapi.Feeds
	for _, named := range []struct {
		topic                    provider.Topic
		field, name, messageType string
	}{{provider.Replies, "reply_queue", c.ReplyQueue, "SmsUp"}, {provider.Receipts, "report_queue", c.ReportQueue, "SmsReport"}} {
		if named.name == "" {
			continue
		}
		if !queueName.MatchString(named.name) {
			return nil, errQueueName.New(named.messageType).At("config." + named.field)
		}
		q := &queue{config: c, name: named.name, messageType: named.messageType, tokens: tokens, host: host}
		source := provider.Source{Topic: named.topic, Name: strings.ToLower(named.name), Field: named.field}
		feeds = append(feeds, smsapi.Feed{Source: source, Fetch: q.receive, ExtraWorkers: backlogWorkers})
	}
	if feeds == nil {
		return s, nil
	}
	return &puller{s, feeds}, nil
}

// relatedEndpoint returns the usual endpoint only for a channel that sends to Aliyun itself. A channel that sends to a
// relay or a fake makes all its calls there.
func (s *sender) relatedEndpoint(usual string) string {
	if strings.HasSuffix(strings.ToLower((&url.URL{Host: s.target.Host()}).Hostname()), ".aliyuncs.com") {
		return usual
	}
	return s.config.Endpoint
}
