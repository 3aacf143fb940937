// Package aliyun is the aliyun channel: Alibaba Cloud's SMS API, dysmsapi 2017-05-25.
package aliyun

import (
	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

const maxBatchSize = 100

var fields = []provider.Field{
	{Name: "access_key_id", Type: provider.Text, Required: true, Label: provider.Bilingual("AccessKey ID", "AccessKey ID")},
	{Name: "access_key_secret", Type: provider.Secret, Required: true, Label: provider.Bilingual("AccessKey secret", "AccessKey Secret")},
	{
		Name: "reply_queue", Type: provider.Text, Label: provider.Bilingual("Queue of replies", "上行回复队列"),
		Hint: provider.Bilingual("If Aliyun cannot reach the callback URL, turn on the queue for SmsUp in its console, and give the name here. No other program may read it.",
			"阿里云无法访问回调地址时，请在其控制台为上行消息（SmsUp）开启消息队列，并在此填写队列名称。该队列不能同时由其他程序读取。"),
	},
	{
		Name: "report_queue", Type: provider.Text, Label: provider.Bilingual("Queue of receipts", "状态报告队列"),
		Hint: provider.Bilingual("The same for SmsReport.", "同上，用于状态报告（SmsReport）。"),
	},
	{
		Name: "batch_size", Type: provider.Integer, Advanced: true, Min: 1, Max: maxBatchSize, Default: maxBatchSize,
		Label: provider.Bilingual("Messages a call", "每次请求条数"),
	},
	smsapi.MaxValueLengthField(35),
	smsapi.AllowLinksField,
	smsapi.EndpointField("https://dysmsapi.aliyuncs.com"),
	{Name: "token_endpoint", Type: provider.Text, Advanced: true, Label: provider.Bilingual("Endpoint of the queues’ tokens", "队列令牌接入地址")},
	{Name: "queue_endpoint", Type: provider.Text, Advanced: true, Label: provider.Bilingual("Endpoint of the queues", "队列接入地址")},
}

type config struct {
	KeyID     string `json:"access_key_id"`
	KeySecret string `json:"access_key_secret"`
	BatchSize int    `json:"batch_size"`
	Endpoint  string `json:"endpoint"`
	queues
	smsapi.Limits
}

type sender struct {
	config     config
	target     *egress.Target
	queueHosts string
}

// Kind sends through client.
func Kind(client *egress.Client) provider.Kind {
	return provider.Kind{
		Name: "aliyun", Title: provider.Bilingual("Aliyun SMS", "阿里云短信"), Fields: fields, CanPull: true,
		Hint: provider.Bilingual("Sends the templates that Aliyun has approved.", "发送已通过阿里云审核的模板。"),
		Open: func(setup provider.Setup) (provider.Sender, error) { return open(client, setup) },
	}
}

func open(client *egress.Client, setup provider.Setup) (provider.Sender, error) {
	var c config
	if err := setup.Decode(fields, &c); err != nil {
		return nil, err
	}
	target, err := smsapi.Endpoint(client, c.Endpoint, nil)
	if err != nil {
		return nil, err
	}
	return withQueues(client, &sender{config: c, target: target})
}

func (s *sender) Describe() provider.Description {
	return provider.Description{
		Host: s.target.Host(), BatchSize: s.config.BatchSize, Destination: s.config.Endpoint + " " + s.config.KeyID, FindsReceipts: true,
		OtherHosts: s.queueHosts,
	}
}
