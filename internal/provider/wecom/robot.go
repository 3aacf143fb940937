// Package wecom has two kinds of channel: a group's robot, and a company's app that writes to one member.
package wecom

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/chat"
)

// maxTextBytes is half of the 2,048 bytes beyond which WeCom cuts a text, since escaping may double it.
const maxTextBytes = 1024

// Robots and apps share one list of codes.
var codes = chat.Codes{
	-1:    chat.ChannelFault,
	40001: chat.StaleToken, 40014: chat.StaleToken, 42001: chat.StaleToken,
	45009: chat.Throttled(time.Minute), 45033: chat.Throttled(time.Second),
	93000: chat.ChannelFault, 93004: chat.ChannelFault, 93008: chat.ChannelFault, // robot unknown, disabled or removed
	40056: chat.ChannelFault, 301002: chat.ChannelFault, // AgentId
	48002: chat.ChannelFault, 60020: chat.ChannelFault, // permission, IP address
	40003: chat.MessageFault, 81013: chat.MessageFault, // no such member
	40058: chat.MessageFault, 44004: chat.MessageFault, 45002: chat.MessageFault, // text malformed, empty or too long
}

// Robot posts to a group through client.
func Robot(client *egress.Client) provider.Kind {
	fields := []provider.Field{chat.URLField()}
	robot := chat.Robot{
		Limits: chat.Limits{MaxPerSecond: 19.0 / 60, MaxTextBytes: maxTextBytes}, Read: codes.Read,
		Compose: func(text string) egress.Request { return egress.Request{Body: textMessage(text).JSON()} },
	}
	return provider.Kind{
		Name: "wecom_robot", Title: provider.Bilingual("WeCom group robot", "企业微信群机器人"), Staff: true, Group: true, Fields: fields,
		Hint: provider.Bilingual("Posts to one WeCom group.", "发送到一个企业微信群。"),
		Open: func(setup provider.Setup) (provider.Sender, error) {
			var c struct{ URL string }
			if err := setup.Decode(fields, &c); err != nil {
				return nil, err
			}
			return robot.Open(client, c.URL)
		},
	}
}

func textMessage(text string) chat.Object {
	return chat.Object{"msgtype": "text", "text": chat.Object{"content": chat.EscapeTags(text)}}
}
