// Package slack posts to a Slack channel through an incoming webhook.
package slack

import (
	"net/http"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/chat"
)

// errorOutcomes classifies Slack's error strings. No other body becomes a code, since it might quote the URL.
var errorOutcomes = map[string]provider.Outcome{
	"invalid_payload": provider.Rejected, "no_text": provider.Rejected, "msg_too_long": provider.Rejected,
	"rate_limited": provider.NotTaken, "invalid_token": provider.NotTaken, "action_prohibited": provider.NotTaken,
	"no_service": provider.NotTaken, "no_service_id": provider.NotTaken, "no_active_hooks": provider.NotTaken,
	"no_team": provider.NotTaken, "team_disabled": provider.NotTaken, "posting_to_general_channel_denied": provider.NotTaken,
	"channel_not_found": provider.NotTaken, "channel_is_archived": provider.NotTaken,
}

// Every link and mention is written between < and >.
var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// Kind posts through client.
func Kind(client *egress.Client) provider.Kind {
	fields := []provider.Field{chat.URLField()}
	// One call a second. Slack advises 4,000 characters, and cuts at 40,000, which escaping cannot reach.
	robot := chat.Robot{Limits: chat.Limits{MaxPerSecond: 0.9, MaxTextBytes: 4000}, Compose: compose, Read: read}
	return provider.Kind{
		Name: "slack", Title: provider.Bilingual("Slack", "Slack"), Staff: true, Group: true, Fields: fields,
		Hint: provider.Bilingual("Posts to one Slack channel, through an incoming webhook.", "通过 Incoming Webhook 发送到一个 Slack 频道。"),
		Open: func(setup provider.Setup) (provider.Sender, error) {
			var c struct{ URL string }
			if err := setup.Decode(fields, &c); err != nil {
				return nil, err
			}
			return robot.Open(client, c.URL)
		},
	}
}

func compose(text string) egress.Request {
	return egress.Request{Body: chat.Object{
		"text": escaper.Replace(text), "mrkdwn": false, "link_names": false, "unfurl_links": false, "unfurl_media": false,
	}.JSON()}
}

func read(messages []provider.Message, response egress.Response) provider.Answer {
	answer := chat.ByStatus(messages, response)
	word := strings.TrimSpace(string(response.Body))
	switch outcome, refused := errorOutcomes[word]; {
	case refused:
		answer.Results[0] = provider.Result{Outcome: outcome, Code: word}
	case response.Status == http.StatusGone:
		answer.Results[0].Outcome = provider.NotTaken
	case response.Status == http.StatusOK && word == "ok":
		answer.Results[0] = provider.Result{Outcome: provider.Accepted}
	case response.Status == http.StatusOK:
		answer.Results[0].Code = provider.Unreadable
	}
	return answer
}
