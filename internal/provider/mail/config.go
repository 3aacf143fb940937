// Package mail sends plain-text mail over SMTP, with a connection for each message. A message's outcome is unknown only
// if the server gives no readable reply after the whole message was written.
package mail

import (
	"cmp"
	netmail "net/mail"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// The ways to secure a connection.
const (
	startTLS    = "starttls"
	implicitTLS = "tls"
	noTLS       = "none"
)

var defaultPorts = map[string]int{startTLS: 587, implicitTLS: 465, noTLS: 25}

var (
	errFrom      = problem.Define(problem.Invalid, "invalid_config", "give one address, such as Billing <billing@example.com>", "须为一个邮箱地址，如 财务部 <billing@example.com>")
	errLogin     = problem.Define(problem.Invalid, "invalid_config", "give both a user name and a password, or neither", "用户名和密码须同时填写或同时留空")
	errPlainText = problem.Define(problem.Invalid, "invalid_config", "a password is not sent unencrypted; choose starttls or tls", "密码不能明文传输，请选择 starttls 或 tls")
)

var fields = []provider.Field{
	{Name: "host", Type: provider.Text, Required: true, Label: provider.Bilingual("SMTP server", "SMTP 服务器")},
	{Name: "security", Type: provider.Text, Choices: []string{startTLS, implicitTLS, noTLS}, Default: startTLS, Label: provider.Bilingual("Encryption", "加密方式")},
	{
		Name: "port", Type: provider.Integer, Min: 1, Max: 65535, Label: provider.Bilingual("Port", "端口"),
		Hint: provider.Bilingual("If empty: 587 for starttls, 465 for tls, 25 for none.", "留空时：starttls 为 587，tls 为 465，none 为 25。"),
	},
	{Name: "username", Type: provider.Text, Label: provider.Bilingual("User name", "用户名")},
	{Name: "password", Type: provider.Secret, Label: provider.Bilingual("Password", "密码或授权码")},
	{
		Name: "from", Type: provider.Text, Required: true, Label: provider.Bilingual("From", "发件人"),
		Hint: provider.Bilingual("Such as Billing <billing@example.com>.", "如 财务部 <billing@example.com>。"),
	},
}

type config struct {
	Host, Security, Username, Password, From string
	Port                                     int
}

// Kind dials through client.
func Kind(client *egress.Client) provider.Kind {
	return provider.Kind{
		Name: "mail", Title: provider.Bilingual("Email", "电子邮件"), Staff: true, Address: "email", Fields: fields,
		Hint: provider.Bilingual("Plain-text mail through your SMTP server.", "通过您的 SMTP 服务器发送纯文本邮件。"),
		Open: func(setup provider.Setup) (provider.Sender, error) { return open(client, setup) },
	}
}

func open(client *egress.Client, setup provider.Setup) (provider.Sender, error) {
	var c config
	if err := setup.Decode(fields, &c); err != nil {
		return nil, err
	}
	if err := client.CheckHost(c.Host); err != nil {
		return nil, problem.In("config.host", err)
	}
	from, err := netmail.ParseAddress(c.From)
	switch {
	case err != nil || !isAddress(from.Address):
		return nil, errFrom.New().At("config.from")
	case (c.Username == "") != (c.Password == ""):
		return nil, errLogin.New().At("config.password")
	case c.Password != "" && c.Security == noTLS && !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, c.Host):
		return nil, errPlainText.New().At("config.security")
	}
	c.Port = cmp.Or(c.Port, defaultPorts[c.Security])
	return &sender{config: c, client: client, tls: client.TLS(c.Host), from: from}, nil
}
