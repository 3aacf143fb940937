// Package smpp is the smpp channel: SMPP 3.4, bound as a transceiver.
package smpp

import (
	"cmp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/session"
)

var idBases = []string{string(asText), string(asDecimal), string(asHex)}

var fields = session.Fields(2775, 10,
	provider.Field{Name: "system_id", Type: provider.Text, Required: true, Label: provider.Bilingual("System ID", "账号（system_id）")},
	provider.Field{Name: "password", Type: provider.Secret, Required: true, Label: provider.Bilingual("Password", "密码")},
	provider.Field{
		Name: "source", Type: provider.Text, Label: provider.Bilingual("Sender", "发送方号码或名称"),
		Hint: provider.Bilingual("A number or a name. Leave it empty for the provider’s own.", "留空则使用服务商的默认值。"),
	},
	provider.Field{
		Name: "source_ton", Type: provider.Integer, Max: 6, Advanced: true, Label: provider.Bilingual("Sender’s TON", "发送方 TON"),
		Hint: provider.Bilingual("Left empty, it follows from the sender.", "留空则根据发送方自动判断。"),
	},
	provider.Field{Name: "source_npi", Type: provider.Integer, Max: 18, Advanced: true, Label: provider.Bilingual("Sender’s NPI", "发送方 NPI")},
	provider.Field{Name: "system_type", Type: provider.Text, Advanced: true, Label: provider.Bilingual("System type", "系统类型（system_type）")},
	provider.Field{Name: "service_type", Type: provider.Text, Advanced: true, Label: provider.Bilingual("Service type", "业务类型（service_type）")},
	provider.Field{
		Name: "submit_id_base", Type: provider.Text, Choices: idBases, Default: string(asText), Advanced: true,
		Label: provider.Bilingual("Message IDs in answers", "提交应答中的消息 ID 格式"),
	},
	provider.Field{
		Name: "receipt_id_base", Type: provider.Text, Choices: idBases, Default: string(asText), Advanced: true,
		Label: provider.Bilingual("Message IDs in receipts", "回执中的消息 ID 格式"),
		Hint:  provider.Bilingual("If receipts match no message, try hex above and decimal here.", "若回执无法匹配短信，可尝试上一项选 hex、此项选 decimal。"),
	},
)

// protocol is a channel's configuration, which is all that it takes to speak SMPP.
type protocol struct {
	session.Config
	SystemID    string `json:"system_id"`
	Password    string `json:"password"`
	Source      string `json:"source"`
	SourceTON   *byte  `json:"source_ton"`
	SourceNPI   *byte  `json:"source_npi"`
	SystemType  string `json:"system_type"`
	ServiceType string `json:"service_type"`
	SubmitIDs   idBase `json:"submit_id_base"`
	ReceiptIDs  idBase `json:"receipt_id_base"`
}

// Kind connects through client.
func Kind(client *egress.Client) provider.Kind {
	return provider.Kind{
		Name: "smpp", Title: provider.Bilingual("SMPP", "SMPP"), Fields: fields,
		Hint: provider.Bilingual("A carrier or an aggregator that speaks SMPP 3.4.", "支持 SMPP 3.4 的运营商或短信服务商。"),
		Open: func(setup provider.Setup) (provider.Sender, error) { return open(client, setup) },
	}
}

func open(client *egress.Client, setup provider.Setup) (provider.Sender, error) {
	p := &protocol{}
	if err := setup.Decode(fields, p); err != nil {
		return nil, err
	}
	const maxCredentialLength = 64 // Providers hand out longer ones than the specification allows.
	if err := cmp.Or(
		session.ValidateASCII("system_id", p.SystemID, maxCredentialLength), session.ValidateASCII("password", p.Password, maxCredentialLength),
		session.ValidateASCII("source", p.Source, 20), session.ValidateASCII("system_type", p.SystemType, 12),
		session.ValidateASCII("service_type", p.ServiceType, 5),
	); err != nil {
		return nil, err
	}
	if (p.SubmitIDs == asText) != (p.ReceiptIDs == asText) {
		return nil, provider.ErrConfig.New("give a base for the IDs of both answers and receipts, or text for both",
			"提交应答与回执的消息 ID 须同时指定进制，或同时为 text").At("config.receipt_id_base")
	}
	return p.Open(client, p.SystemID, p)
}

// The types of number, and the numbering plan of telephones.
const (
	tonUnknown, tonInternational, tonAlphanumeric = 0, 1, 5
	npiUnknown, npiE164                           = 0, 1
)

func (p *protocol) sender() (ton, npi byte, address string) {
	switch digits, international := strings.CutPrefix(p.Source, "+"); {
	case p.Source == "":
		ton, npi = tonUnknown, npiUnknown
	case strings.Trim(digits, "0123456789") != "":
		ton, npi, address = tonAlphanumeric, npiUnknown, p.Source
	case international:
		ton, npi, address = tonInternational, npiE164, digits
	default:
		ton, npi, address = tonUnknown, npiE164, digits
	}
	return *cmp.Or(p.SourceTON, &ton), *cmp.Or(p.SourceNPI, &npi), address
}
