package wecom

import (
	"encoding/json"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/chat/chattest"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
)

var robot = chattest.Service{
	Kind:   Robot,
	Config: func(url string) map[string]any { return map[string]any{"url": url + "/send?key=" + chattest.Token} },
	Replies: map[providertest.Scenario]chattest.Reply{
		providertest.Accepts: chattest.Errcode(0), providertest.Rejects: chattest.Errcode(44004),
		providertest.Throttles: chattest.Errcode(45009), providertest.BadCredentials: chattest.Errcode(93000),
	},
}

var app = chattest.Service{
	Kind: App,
	Config: func(url string) map[string]any {
		return map[string]any{"corp_id": "ww1", "secret": chattest.Secret, "agent_id": 1000002, "endpoint": url}
	},
	Replies: map[providertest.Scenario]chattest.Reply{
		providertest.Accepts:   {Body: `{"errcode": 0, "invaliduser": ""}`},
		providertest.Rejects:   {Body: `{"errcode": 0, "invaliduser": "zhangsan"}`},
		providertest.Throttles: chattest.Errcode(45009), providertest.BadCredentials: chattest.Errcode(40001),
	},
}

func TestRobotConformance(t *testing.T) { robot.Run(t) }
func TestAppConformance(t *testing.T)   { app.Run(t) }

func TestTextStaysText(t *testing.T) {
	const text, sent = `<@all> <a href="x">款</a> <30`, `{"content": "＜@all> ＜a href=\"x\">款＜/a> <30"}`
	require.JSONEq(t, `{"msgtype": "text", "text": `+sent+`}`, robot.RequestFor(t, text).Body)
	require.JSONEq(t, `{"touser": "zhangsan", "agentid": 1000002, "msgtype": "text", "text": `+sent+`}`, app.RequestFor(t, text).Body)
}

func TestLimits(t *testing.T) {
	robot.RequireRateWithin(t, 20, 60)
	app.RequireRateWithin(t, 30, 60)
	for _, service := range []chattest.Service{robot, app} {
		var request struct {
			Text struct{ Content json.RawMessage }
		}
		require.NoError(t, json.Unmarshal([]byte(service.LargestRequest(t)), &request))
		require.LessOrEqual(t, len(request.Text.Content), 2048+len(`""`))
	}
}

func TestOneTokenServesUntilItIsRefused(t *testing.T) {
	sender, server := app.Open(t, providertest.Accepts)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { sender.Send(t.Context(), []provider.Message{chattest.Message("逾期")}) })
	}
	calls.Wait()
	server.SetReply(chattest.Errcode(42001))
	require.Equal(t, provider.NotTaken, providertest.Send(t, sender, chattest.Message("逾期")).Results[0].Outcome)
	require.Len(t, server.Posts(), 9)
	require.Len(t, server.Fetches(), 1)
	require.Equal(t, "/cgi-bin/gettoken?corpid=ww1&corpsecret=SECexample", server.Fetches()[0].URL.String())

	server.SetReply(chattest.Errcode(0))
	require.Equal(t, provider.Accepted, providertest.Send(t, sender, chattest.Message("逾期")).Results[0].Outcome)
	require.Equal(t, "/cgi-bin/message/send?access_token=access-token2", server.Posts()[9].URL.String())
}

func TestCheckTriesTheCredentialsAndPostsNothing(t *testing.T) {
	for scenario, want := range map[providertest.Scenario]provider.Result{
		providertest.Accepts: {Outcome: provider.Accepted}, providertest.BadCredentials: {Outcome: provider.NotTaken, Code: "40001"},
	} {
		sender, server := app.Open(t, scenario)
		require.Equal(t, want, sender.(provider.Checker).Check(t.Context()))
		require.Empty(t, server.Posts())
	}
}

func TestAnAddressNamesOneMember(t *testing.T) {
	sender, server := app.Open(t, providertest.Accepts)
	for _, to := range []string{"", "@all", "a|b", "a,b", "a b", "a\n"} {
		answer := providertest.Send(t, sender, provider.Message{To: to, Text: "逾期"})
		require.Equal(t, provider.Result{Outcome: provider.Rejected, Code: "invalid_address"}, answer.Results[0], to)
	}
	require.Empty(t, server.Posts())
	require.Equal(t, provider.Accepted, providertest.Send(t, sender, provider.Message{To: "li.si-2@hq", Text: "逾期"}).Results[0].Outcome)
}

func TestAMemberWithNoLicenceIsRejected(t *testing.T) {
	answer := app.Answer(t, chattest.Reply{Body: `{"errcode": 0, "unlicenseduser": "zhangsan"}`})
	require.Equal(t, provider.Result{Outcome: provider.Rejected, Code: "unlicenseduser"}, answer.Results[0])
}
