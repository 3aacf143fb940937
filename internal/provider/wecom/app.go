package wecom

import (
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/chat"
)

var appFields = []provider.Field{
	{Name: "corp_id", Type: provider.Text, Required: true, Label: provider.Bilingual("Company ID", "企业 ID")},
	{Name: "secret", Type: provider.Secret, Required: true, Label: provider.Bilingual("The app’s Secret", "应用 Secret")},
	chat.AgentField(),
	chat.EndpointField("https://qyapi.weixin.qq.com"),
}

// App sends private messages through client.
func App(client *egress.Client) provider.Kind {
	return provider.Kind{
		Name: "wecom_app", Title: provider.Bilingual("WeCom app message", "企业微信应用消息"), Staff: true, Address: "wecom_app", Fields: appFields,
		Hint: provider.Bilingual("A private message from your company’s app, to a member’s account.", "由企业自建应用按成员账号单独发送。"),
		Open: func(setup provider.Setup) (provider.Sender, error) { return openApp(client, setup) },
	}
}

func openApp(client *egress.Client, setup provider.Setup) (provider.Sender, error) {
	var c struct {
		Corp     string `json:"corp_id"`
		Secret   string `json:"secret"`
		Agent    int64  `json:"agent_id"`
		Endpoint string `json:"endpoint"`
	}
	if err := setup.Decode(appFields, &c); err != nil {
		return nil, err
	}
	return chat.App{ //nolint:gosec // TokenPath is a path, not a token.
		// WeCom silently drops a member's 31st message in a minute, and the pieces of one text all go to one member.
		Limits: chat.Limits{MaxPerSecond: 29.0 / 60, MaxTextBytes: maxTextBytes}, Codes: codes, Account: fmt.Sprint(c.Corp, " ", c.Agent),
		TokenPath: "/cgi-bin/gettoken", Credentials: url.Values{"corpid": {c.Corp}, "corpsecret": {c.Secret}},
		SendPath: "/cgi-bin/message/send", RejectionCode: rejectionCode,
		Compose: func(member, text string) chat.Object {
			message := textMessage(text)
			message["touser"], message["agentid"] = member, c.Agent
			return message
		},
	}.Open(client, c.Endpoint)
}

func rejectionCode(body []byte) string {
	var reply struct{ InvalidUser, UnlicensedUser string }
	_ = json.Unmarshal(body, &reply) // Its code has been read, so it is JSON.
	switch {
	case reply.InvalidUser != "":
		return "invaliduser"
	case reply.UnlicensedUser != "":
		return "unlicenseduser"
	}
	return ""
}
