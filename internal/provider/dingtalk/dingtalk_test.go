package dingtalk

import (
	"encoding/json"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/chat/chattest"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
)

var robot = chattest.Service{
	Kind: Robot,
	Config: func(url string) map[string]any {
		return map[string]any{"url": url + "/robot/send?access_token=" + chattest.Token, "secret": chattest.Secret}
	},
	Replies: map[providertest.Scenario]chattest.Reply{
		providertest.Accepts: chattest.Errcode(0), providertest.Rejects: chattest.Errcode(430104),
		providertest.Throttles: chattest.Errcode(410100), providertest.BadCredentials: chattest.Errcode(310000),
	},
}

var app = chattest.Service{
	Kind: App,
	Config: func(url string) map[string]any {
		return map[string]any{"app_key": "ding1", "app_secret": chattest.Secret, "agent_id": 3123456789, "endpoint": url}
	},
	Replies: map[providertest.Scenario]chattest.Reply{
		providertest.Accepts: {Body: `{"errcode": 0, "task_id": 256271667526}`}, providertest.Rejects: chattest.Errcode(33012),
		providertest.Throttles: chattest.Errcode(90018), providertest.BadCredentials: chattest.Errcode(40089),
	},
}

func TestRobotConformance(t *testing.T) { robot.Run(t) }
func TestAppConformance(t *testing.T)   { app.Run(t) }

func TestTheComputedVector(t *testing.T) {
	require.Equal(t, "sign=uroalHrWHORz59talE1o26b8HuX2kOp8WlAN91F9Pj0%3D&timestamp=1700000000000", signedQuery("SECexample", time.UnixMilli(1700000000000)))
	require.Empty(t, signedQuery("", time.Now()))
}

func TestARobotSignsItsPostAndMentionsNobody(t *testing.T) {
	before := time.Now().UnixMilli()
	request := robot.RequestFor(t, "@所有人\n<b>逾期</b>")
	require.JSONEq(t, `{"msgtype": "text", "text": {"content": "@所有人\n<b>逾期</b>"}}`, request.Body)
	at, err := strconv.ParseInt(request.URL.Query().Get("timestamp"), 10, 64)
	require.NoError(t, err)
	require.GreaterOrEqual(t, at, before)
	require.Equal(t, "/robot/send?access_token=access-token&"+signedQuery(chattest.Secret, time.UnixMilli(at)), request.URL.String())
}

func TestABlockedRobotIsLeftAlone(t *testing.T) {
	require.Equal(t, 10*time.Minute, robot.Answer(t, chattest.Errcode(410100)).RetryAfter)
}

func TestLimits(t *testing.T) {
	robot.RequireRateWithin(t, 20, 60)
	require.LessOrEqual(t, len(robot.LargestRequest(t)), 20_000)
	app.RequireRateWithin(t, 20, 1)
	var notice struct{ Msg json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(app.LargestRequest(t)), &notice))
	require.LessOrEqual(t, len(notice.Msg), 2048)
}

func TestAWorkNoticeRenewsATokenThatTheGatewayRefuses(t *testing.T) {
	sender, server := app.Open(t, providertest.Accepts)
	server.SetReply(chattest.Reply{Body: `{"errcode": 88, "sub_code": "40014"}`})
	require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: "40014"}, providertest.Send(t, sender, chattest.Message("逾期")).Results[0])
	server.SetReply(chattest.Errcode(0))
	require.Equal(t, provider.Accepted, providertest.Send(t, sender, chattest.Message("逾期")).Results[0].Outcome)

	require.Equal(t, "/gettoken?appkey=ding1&appsecret=SECexample", server.Fetches()[1].URL.String())
	request := server.Posts()[1]
	require.Equal(t, "/topapi/message/corpconversation/asyncsend_v2?access_token=access-token2", request.URL.String())
	require.JSONEq(t, `{"agent_id": 3123456789, "userid_list": "zhangsan", "msg": {"msgtype": "text", "text": {"content": "逾期"}}}`, request.Body)
}
