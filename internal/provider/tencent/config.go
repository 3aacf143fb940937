// Package tencent is the tencent channel: Tencent Cloud's SMS API, version 2021-01-11.
package tencent

import (
	"net/http"
	"regexp"

	"golang.org/x/time/rate"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

const maxBatchSize = 200

var (
	appID    = regexp.MustCompile(`^\d+$`)
	errAppID = problem.Define(problem.Invalid, "invalid_config", "give the digits of the SDKAppID, as in 1400006666", "须为 SDKAppID，如 1400006666")
)

var fields = []provider.Field{
	{Name: "secret_id", Type: provider.Text, Required: true, Label: provider.Bilingual("SecretId", "SecretId")},
	{Name: "secret_key", Type: provider.Secret, Required: true, Label: provider.Bilingual("SecretKey", "SecretKey")},
	{Name: "sdk_app_id", Type: provider.Text, Required: true, Label: provider.Bilingual("SDKAppID", "短信应用 SDKAppID")},
	{Name: "region", Type: provider.Text, Default: "ap-guangzhou", Label: provider.Bilingual("Region", "地域")},
	{
		Name: "pull_replies", Type: provider.Switch, Label: provider.Bilingual("Pull replies", "拉取上行回复"),
		Hint: provider.Bilingual("For when Tencent Cloud cannot reach the callback URL. Its support must turn pulling on, and no other program may pull.",
			"适用于腾讯云无法访问回调地址的情况。需联系腾讯云短信小助手开通，且不能同时由其他程序拉取。"),
	},
	{Name: "pull_receipts", Type: provider.Switch, Label: provider.Bilingual("Pull receipts", "拉取回执")},
	{
		Name: "sender_id", Type: provider.Text, Advanced: true, Label: provider.Bilingual("Sender ID", "Sender ID"),
		Hint: provider.Bilingual("Your own, for numbers abroad.", "国际/港澳台短信的独立 Sender ID。"),
	},
	{
		Name: "lookups_per_second", Type: provider.Integer, Advanced: true, Min: 1, Max: 20, Default: 10,
		Label: provider.Bilingual("Lookups a second", "每秒查询次数"),
	},
	{
		Name: "dead_codes", Type: provider.Text, Advanced: true, Default: "MK:0001 MN:0001", Label: provider.Bilingual("Codes of dead numbers", "空号状态码"),
		Hint: provider.Bilingual("The carriers’ codes in reports, separated by spaces.", "回执中的运营商状态码，以空格分隔。"),
	},
	smsapi.MaxValueLengthField(nil),
	smsapi.AllowLinksField,
	smsapi.EndpointField("https://sms.tencentcloudapi.com"),
}

type config struct {
	SecretID         string `json:"secret_id"`
	SecretKey        string `json:"secret_key"`
	AppID            string `json:"sdk_app_id"`
	Region           string `json:"region"`
	PullReplies      bool   `json:"pull_replies"`
	PullReceipts     bool   `json:"pull_receipts"`
	SenderID         string `json:"sender_id"`
	LookupsPerSecond int    `json:"lookups_per_second"`
	DeadCodes        string `json:"dead_codes"`
	Endpoint         string `json:"endpoint"`
	smsapi.Limits
}

type sender struct {
	config  config
	target  *egress.Target
	lookups *rate.Limiter
}

// Kind sends through client.
func Kind(client *egress.Client) provider.Kind {
	return provider.Kind{
		Name: "tencent", Title: provider.Bilingual("Tencent Cloud SMS", "腾讯云短信"), Fields: fields, CanPull: true,
		Hint: provider.Bilingual("Sends the templates that Tencent Cloud has approved.", "发送已通过腾讯云审核的模板。"),
		Open: func(setup provider.Setup) (provider.Sender, error) { return open(client, setup) },
	}
}

func open(client *egress.Client, setup provider.Setup) (provider.Sender, error) {
	var c config
	if err := setup.Decode(fields, &c, "match_by_time"); err != nil {
		return nil, err
	}
	if !appID.MatchString(c.AppID) {
		return nil, errAppID.New().At("config.sdk_app_id")
	}
	target, err := smsapi.Endpoint(client, c.Endpoint, http.Header{"Content-Type": {contentType}, "X-TC-Version": {version}, "X-TC-Region": {c.Region}})
	if err != nil {
		return nil, err
	}
	return withPulls(&sender{config: c, target: target, lookups: rate.NewLimiter(rate.Limit(c.LookupsPerSecond), 1)}), nil
}

func (s *sender) Describe() provider.Description {
	return provider.Description{
		Host: s.target.Host(), BatchSize: maxBatchSize, SameValues: true, FindsReceipts: true, FindsByText: true,
		Destination: s.config.Endpoint + " " + s.config.Region + " " + s.config.AppID, Account: s.config.AppID,
	}
}
