// Package feishu posts to a Feishu or Lark group through a custom bot.
package feishu

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/chat"
)

var codes = chat.Codes{
	11232: chat.Throttled(time.Minute),
	19001: chat.ChannelFault, 19007: chat.ChannelFault, // bot unknown or disabled
	19021: chat.ChannelFault, 19022: chat.ChannelFault, 19024: chat.ChannelFault, // signature or clock, IP address, keyword
	9499: chat.MessageFault, // a bad request, unless its words say "too many request"
}

// Kind posts through client.
func Kind(client *egress.Client) provider.Kind {
	fields := []provider.Field{chat.URLField(), chat.SecretField()}
	return provider.Kind{
		Name: "feishu", Title: provider.Bilingual("Feishu group bot", "飞书群机器人"), Staff: true, Group: true, Fields: fields,
		Hint: provider.Bilingual("Posts to one Feishu or Lark group.", "发送到一个飞书或 Lark 群。"),
		Open: func(setup provider.Setup) (provider.Sender, error) {
			var c struct{ URL, Secret string }
			if err := setup.Decode(fields, &c); err != nil {
				return nil, err
			}
			return chat.Robot{
				// 100 calls a minute, and 20 KB for the whole request.
				Limits: chat.Limits{MaxPerSecond: 95.0 / 60, MaxTextBytes: 9000}, Read: codes.Read,
				Compose: func(text string) egress.Request {
					return egress.Request{Body: compose(text, c.Secret, time.Now()).JSON()}
				},
			}.Open(client, c.URL)
		},
	}
}

func compose(text, secret string, at time.Time) chat.Object {
	// Beside tags, Feishu may read [words](url) as a link that hides where it leads.
	text = strings.ReplaceAll(chat.EscapeTags(text), "](", "] (")
	message := chat.Object{"msg_type": "text", "content": chat.Object{"text": text}}
	if secret != "" {
		timestamp := strconv.FormatInt(at.Unix(), 10)
		mac := hmac.New(sha256.New, []byte(timestamp+"\n"+secret)) // All goes into the key, and the data is empty.
		message["timestamp"], message["sign"] = timestamp, base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	return message
}
