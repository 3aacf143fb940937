// Package dingtalk has two kinds of channel: a group's robot, and a company's app that sends private work notices.
package dingtalk

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"strconv"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/chat"
)

// The 21st message in a minute blocks a robot for this long.
const robotBlock = 10 * time.Minute

var robotCodes = chat.Codes{
	-1:     chat.ChannelFault,
	410100: chat.Throttled(robotBlock), 130101: chat.Throttled(robotBlock),
	310000: chat.ChannelFault,                            // keyword, clock, signature or IP address
	300001: chat.ChannelFault, 300005: chat.ChannelFault, // token
	400101: chat.ChannelFault, 400102: chat.ChannelFault, 400106: chat.ChannelFault, 400013: chat.ChannelFault, // robot or group gone
	40035: chat.MessageFault, 43004: chat.MessageFault, 400105: chat.MessageFault,
	430101: chat.MessageFault, 430102: chat.MessageFault, 430103: chat.MessageFault, 430104: chat.MessageFault, // unsafe content
}

// Robot posts to a group through client.
func Robot(client *egress.Client) provider.Kind {
	fields := []provider.Field{chat.URLField(), chat.SecretField()}
	return provider.Kind{
		Name: "dingtalk_robot", Title: provider.Bilingual("DingTalk group robot", "钉钉群机器人"), Staff: true, Group: true, Fields: fields,
		Hint: provider.Bilingual("Posts to one DingTalk group.", "发送到一个钉钉群。"),
		Open: func(setup provider.Setup) (provider.Sender, error) {
			var c struct{ URL, Secret string }
			if err := setup.Decode(fields, &c); err != nil {
				return nil, err
			}
			return chat.Robot{
				Limits: chat.Limits{MaxPerSecond: 19.0 / 60, MaxTextBytes: 4000}, Read: robotCodes.Read,
				Compose: func(text string) egress.Request {
					return egress.Request{Query: signedQuery(c.Secret, time.Now()), Body: textMessage(text).JSON()}
				},
			}.Open(client, c.URL)
		},
	}
}

// textMessage needs no escaping: DingTalk reads no markup in a text, and mentions only whom a separate field names.
func textMessage(text string) chat.Object {
	return chat.Object{"msgtype": "text", "text": chat.Object{"content": text}}
}

func signedQuery(secret string, at time.Time) string {
	if secret == "" {
		return ""
	}
	timestamp := strconv.FormatInt(at.UnixMilli(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(timestamp + "\n" + secret))
	return url.Values{"timestamp": {timestamp}, "sign": {base64.StdEncoding.EncodeToString(mac.Sum(nil))}}.Encode()
}
