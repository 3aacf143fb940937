// Package cmpp is the cmpp channel: China Mobile's CMPP 2.0 and 3.0.
package cmpp

import (
	"cmp"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/session"
)

var fields = session.Fields(7890, 16,
	provider.Field{Name: "version", Type: provider.Text, Choices: []string{"2.0", "3.0"}, Default: "2.0", Label: provider.Bilingual("Version", "协议版本")},
	provider.Field{Name: "account", Type: provider.Text, Required: true, Label: provider.Bilingual("Account", "登录账号（Source_Addr）")},
	provider.Field{Name: "password", Type: provider.Secret, Required: true, Label: provider.Bilingual("Shared secret", "密码")},
	provider.Field{Name: "source", Type: provider.Text, Required: true, Label: provider.Bilingual("Access number", "接入号（Src_Id）")},
	provider.Field{Name: "service_id", Type: provider.Text, Label: provider.Bilingual("Service ID", "业务代码（Service_Id）")},
	provider.Field{
		Name: "sp_id", Type: provider.Text, Advanced: true, Label: provider.Bilingual("Company code", "企业代码（Msg_src）"),
		Hint: provider.Bilingual("Left empty, it is the account.", "留空则与登录账号相同。"),
	},
)

// protocol is a channel's configuration, which is all that it takes to speak CMPP.
type protocol struct {
	session.Config
	Version   string `json:"version"`
	Account   string `json:"account"`
	Password  string `json:"password"`
	Source    string `json:"source"`
	ServiceID string `json:"service_id"`
	Company   string `json:"sp_id"`
}

// Kind connects through client.
func Kind(client *egress.Client) provider.Kind {
	return provider.Kind{
		Name: "cmpp", Title: provider.Bilingual("CMPP", "CMPP"), Fields: fields,
		Hint: provider.Bilingual("China Mobile, or any gateway that speaks CMPP 2.0 or 3.0.", "中国移动，或任何支持 CMPP 2.0、3.0 的网关。"),
		Open: func(setup provider.Setup) (provider.Sender, error) { return open(client, setup) },
	}
}

func open(client *egress.Client, setup provider.Setup) (provider.Sender, error) {
	p := &protocol{}
	if err := setup.Decode(fields, p); err != nil {
		return nil, err
	}
	if err := cmp.Or(
		session.ValidateASCII("account", p.Account, accountSize), session.ValidateASCII("source", p.Source, sourceSize),
		session.ValidateASCII("service_id", p.ServiceID, serviceSize), session.ValidateASCII("sp_id", p.Company, accountSize),
	); err != nil {
		return nil, err
	}
	return p.Open(client, p.Account, p)
}
