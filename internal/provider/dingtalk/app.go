package dingtalk

import (
	"net/url"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/chat"
)

var appCodes = chat.Codes{
	-1:    chat.ChannelFault,
	40001: chat.StaleToken, 40014: chat.StaleToken, 42001: chat.StaleToken,
	88:    chat.StaleToken, // authentication, with no cause given
	90002: chat.Throttled(time.Second), 90018: chat.Throttled(time.Second), 90019: chat.Throttled(time.Second),
	90005: chat.Throttled(time.Minute), 90006: chat.Throttled(time.Minute),
	40056: chat.ChannelFault, 60011: chat.ChannelFault, 60020: chat.ChannelFault, // AgentId, permission, IP address
	33012: chat.MessageFault, 40003: chat.MessageFault, 60121: chat.MessageFault, // no such member
	34016: chat.MessageFault, 40035: chat.MessageFault,
}

var appFields = []provider.Field{
	{Name: "app_key", Type: provider.Text, Required: true, Label: provider.Bilingual("Client ID (AppKey)", "Client ID（AppKey）")},
	{Name: "app_secret", Type: provider.Secret, Required: true, Label: provider.Bilingual("Client Secret (AppSecret)", "Client Secret（AppSecret）")},
	chat.AgentField(),
	chat.EndpointField("https://oapi.dingtalk.com"),
}

// App sends work notices through client.
func App(client *egress.Client) provider.Kind {
	return provider.Kind{
		Name: "dingtalk_app", Title: provider.Bilingual("DingTalk work notice", "钉钉工作通知"), Staff: true, Address: "dingtalk_app", Fields: appFields,
		Hint: provider.Bilingual("A private notice from your company’s app, to a member’s user ID.", "由企业内部应用按成员的 userid 单独发送。"),
		Open: func(setup provider.Setup) (provider.Sender, error) { return openApp(client, setup) },
	}
}

func openApp(client *egress.Client, setup provider.Setup) (provider.Sender, error) {
	var c struct {
		Key      string `json:"app_key"`
		Secret   string `json:"app_secret"`
		Agent    int64  `json:"agent_id"`
		Endpoint string `json:"endpoint"`
	}
	if err := setup.Decode(appFields, &c); err != nil {
		return nil, err
	}
	return chat.App{
		// 20 calls a second, and 2,048 bytes for the whole of msg.
		Limits: chat.Limits{MaxPerSecond: 15, MaxTextBytes: 1000}, Codes: appCodes, Account: c.Key,
		TokenPath: "/gettoken", Credentials: url.Values{"appkey": {c.Key}, "appsecret": {c.Secret}},
		SendPath: "/topapi/message/corpconversation/asyncsend_v2",
		Compose: func(member, text string) chat.Object {
			return chat.Object{"agent_id": c.Agent, "userid_list": member, "msg": textMessage(text)}
		},
	}.Open(client, c.Endpoint)
}
