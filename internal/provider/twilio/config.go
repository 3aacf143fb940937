// Package twilio is the twilio channel: Twilio's Messages API.
package twilio

import (
	"encoding/base64"
	"net/http"
	"regexp"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

var (
	accountSID = regexp.MustCompile(`^AC[0-9a-fA-F]{32}$`)
	serviceSID = regexp.MustCompile(`^MG[0-9a-fA-F]{32}$`)
	senderName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9 &+_.-]{0,10}$`)

	errAccount = problem.Define(problem.Invalid, "invalid_config", "an Account SID is AC and 32 hexadecimal digits", "Account SID 由 AC 和 32 位十六进制数字组成")
	errFrom    = problem.Define(problem.Invalid, "invalid_config",
		"give a number such as +14155550100, a short code, a name of up to 11 characters, or a Messaging Service SID",
		"须为号码（如 +14155550100）、短号、最多 11 个字符的名称，或 Messaging Service SID")
)

var fields = []provider.Field{
	{Name: "account_sid", Type: provider.Text, Required: true, Label: provider.Bilingual("Account SID", "Account SID")},
	{Name: "auth_token", Type: provider.Secret, Required: true, Label: provider.Bilingual("Auth token", "Auth Token")},
	{
		Name: "from", Type: provider.Text, Required: true, Label: provider.Bilingual("Sender", "发送方"),
		Hint: provider.Bilingual("A Twilio number, a sender name, or a Messaging Service SID.", "Twilio 号码、发送方名称或 Messaging Service SID。"),
	},
	smsapi.EndpointField("https://api.twilio.com"),
}

type config struct {
	Account  string `json:"account_sid"`
	Token    string `json:"auth_token"`
	From     string `json:"from"`
	Endpoint string `json:"endpoint"`
}

type sender struct {
	config    config
	target    *egress.Target
	callbacks *statusCallbacks
}

// Kind sends through client.
func Kind(client *egress.Client) provider.Kind {
	return provider.Kind{
		Name: "twilio", Title: provider.Bilingual("Twilio", "Twilio"), Fields: fields,
		Hint: provider.Bilingual("Sends any text, mostly outside mainland China.", "可发送任意文本，主要用于中国大陆以外的号码。"),
		Open: func(setup provider.Setup) (provider.Sender, error) { return open(client, setup) },
	}
}

func open(client *egress.Client, setup provider.Setup) (provider.Sender, error) {
	var c config
	if err := setup.Decode(fields, &c, "receipts"); err != nil {
		return nil, err
	}
	if !accountSID.MatchString(c.Account) {
		return nil, errAccount.New().At("config.account_sid")
	}
	if !smsapi.IsNumber(c.From) && !senderName.MatchString(c.From) && !serviceSID.MatchString(c.From) {
		return nil, errFrom.New().At("config.from")
	}
	target, err := smsapi.Endpoint(client, c.Endpoint, http.Header{
		"Accept": {"application/json"}, "Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(c.Account+":"+c.Token))},
	})
	if err != nil {
		return nil, err
	}
	return &sender{config: c, target: target, callbacks: newStatusCallbacks(setup.CallbackURL)}, nil
}

func (s *sender) Describe() provider.Description {
	return provider.Description{
		Host: s.target.Host(), BatchSize: 1, Destination: s.config.Endpoint + " " + s.config.Account, CallbackFragment: retryFragment,
		AsksNoReceipts: s.callbacks.url == "",
	}
}
