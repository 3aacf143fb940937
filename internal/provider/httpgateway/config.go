// Package httpgateway is the http channel: a small JSON protocol for any gateway that a merchant can put an adapter in
// front of.
package httpgateway

import (
	"bytes"
	"encoding/json"
	"net/http"

	"golang.org/x/net/http/httpguts"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

const largestBatch = 1000

var (
	errConfig = problem.Define(problem.Invalid, "invalid_config",
		"it takes url, lookup_url, batch_size and headers: %s", "可用字段为 url、lookup_url、batch_size 和 headers：%s")
	errBatchSize = problem.Define(problem.Invalid, "invalid_config", "give a number from 1 to %d", "须为 1 至 %d 的整数")
	errHeader    = problem.Define(problem.Invalid, "invalid_config", "the header %q cannot be sent", "无法发送请求头 %q")
)

type config struct {
	URL       string            `json:"url"`
	LookupURL string            `json:"lookup_url"`
	BatchSize int               `json:"batch_size"`
	Headers   map[string]string `json:"headers"`
}

// Kind sends through client.
func Kind(client *egress.Client) provider.Kind {
	return provider.Kind{Name: "http", Open: func(raw json.RawMessage) (provider.Sender, error) { return open(client, raw) }}
}

func open(client *egress.Client, raw json.RawMessage) (provider.Sender, error) {
	c := config{BatchSize: 1}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		return nil, errConfig.New(err.Error()).At("config")
	}
	if c.BatchSize < 1 || c.BatchSize > largestBatch {
		return nil, errBatchSize.New(largestBatch).At("config.batch_size")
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
