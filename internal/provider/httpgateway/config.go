// Package httpgateway is the http channel: a small JSON protocol for any gateway that a merchant can put an adapter in
// front of.
package httpgateway

import (
	"net/http"

	"golang.org/x/net/http/httpguts"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

var errHeader = problem.Define(problem.Invalid, "invalid_config", "the header %q cannot be sent", "无法发送请求头 %q")

var fields = []provider.Field{
	{Name: "url", Type: provider.Secret, Required: true, Label: provider.Bilingual("Send URL", "发送地址")},
	{
		Name: "lookup_url", Type: provider.Secret, Label: provider.Bilingual("Lookup URL", "查询地址"),
		Hint: provider.Bilingual("With it, messages in doubt are settled by themselves.", "配置后，状态未知的短信可自动核实。"),
	},
	{Name: "headers", Type: provider.Headers, Label: provider.Bilingual("Headers", "请求头")},
	{Name: "batch_size", Type: provider.Integer, Min: 1, Max: 1000, Default: 1, Label: provider.Bilingual("Messages a call", "每次请求条数")},
}

type config struct {
	URL       string            `json:"url"`
	LookupURL string            `json:"lookup_url"`
	BatchSize int               `json:"batch_size"`
	Headers   map[string]string `json:"headers"`
}

// Kind sends through client.
func Kind(client *egress.Client) provider.Kind {
	return provider.Kind{
		Name: "http", Title: provider.Bilingual("HTTP gateway", "HTTP 网关"), Fields: fields,
		Hint: provider.Bilingual("Any gateway that speaks Hongyan’s HTTP format.", "任何支持鸿雁 HTTP 格式的网关。"),
		Open: func(setup provider.Setup) (provider.Sender, error) { return open(client, setup) },
	}
}

func open(client *egress.Client, setup provider.Setup) (provider.Sender, error) {
	var c config
	if err := setup.Decode(fields, &c); err != nil {
		return nil, err
	}
	header, err := c.header()
	if err != nil {
		return nil, err
	}
	target, err := client.Target(c.URL, header)
	if err != nil {
		return nil, problem.In("config.url", err)
	}
	plain := &sender{target: target, batchSize: c.BatchSize, destination: c.URL + " " + c.LookupURL}
	if c.LookupURL == "" {
		return plain, nil
	}
	lookup, err := client.Target(c.LookupURL, header)
	if err != nil {
		return nil, problem.In("config.lookup_url", err)
	}
	return &finder{sender: plain, lookup: lookup}, nil
}

func (c config) header() (http.Header, error) {
	header := http.Header{"Content-Type": {"application/json"}}
	for name, value := range c.Headers {
		switch http.CanonicalHeaderKey(name) {
		// A fixed idempotency key would have the gateway drop every call but the first.
		case "Idempotency-Key", "X-Idempotency-Key", "Host", "Content-Length", "Transfer-Encoding", "Expect", "Upgrade":
			return nil, errHeader.New(name).At("config.headers")
		}
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, errHeader.New(name).At("config.headers")
		}
		header.Set(name, value)
	}
	return header, nil
}
