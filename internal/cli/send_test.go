package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

const customerFile = `手机号,姓名,城市
19900000003,王女士,上海
19900000001,李先生,北京
19900000002,张女士,上海
199****0004,刘先生,上海
`

func (s sender) send(input io.Reader, file string, args ...string) *command {
	t := s.T.(*testing.T)
	return start(t, input, slices.Concat([]string{"send", writeFile(t, "customers.csv", file), "--server", s.URL, "--api-key", s.Key}, args)...)
}

func (s sender) sendAtOnce(file string, args ...string) *command {
	return s.send(strings.NewReader(""), file, append([]string{"--yes", "--text", "你好"}, args...)...)
}

func (s sender) requireNone(lists ...string) {
	s.T.Helper()
	for _, list := range lists {
		require.Empty(s.T, s.Items(list), list)
	}
}

func (s sender) requireUntouched() {
	s.T.Helper()
	s.requireNone("/campaigns", "/templates", "/segments", "/tags", "/messages")
}

func TestSendReachesThoseInTheFileWhoMatch(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	shop.Create("/customers", object{"phone": number(0), "attributes": object{"城市": "上海"}})
	shop.Call("POST /blacklist", object{"phone": number(3)})

	printed := shop.send(strings.NewReader("y\n"), customerFile, "--where", `城市 == "上海"`, "--text", "${name}您好").succeeds()
	const text = "【shop】张女士您好，拒收请回复R"
	for _, said := range []string{
		"4 rows: 3 new, 0 known, 0 repeated, 1 rejected", "line 5: ", "masked", "2 of 3 customers", number(2) + ", gets this in 1 part", text,
		"1 left out: blacklist", "Send to 1 customer through main? [y/N]", "1  accepted", "1  suppressed", "1  blacklist", "Billed: 1 part.",
	} {
		require.Contains(t, printed, said)
	}
	require.Equal(t, []string{number(2)}, shop.recipients())
	require.Equal(t, text, shop.gateway.Taken()[0].Text)
	shop.requireNone("/segments", "/tags")
}

func TestSendPicksAndPrintsFromItsOwnFileAlone(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	bill := func(file string, args ...string) *command {
		return shop.sendAtOnce(file, append([]string{"--kind", "notice", "--text", "${name|顾客}应付${due}元"}, args...)...)
	}
	bill("phone,name,due,tags\n19900000001,王,900,vip\n").succeeds()
	require.Contains(t, bill("phone,due\n19900000001,\n19900000002,50\n").succeeds(), "1 left out: missing_variable")
	bill("phone,due\n19900000001,\n", "--where", "due > 0").fails("nobody in the file matches")
	bill("phone,due\n19900000001,5\n", "--where", `"vip" in tags`).fails("nobody in the file matches")
	bill("phone,name\n19900000001,王\n", "--where", "due > 0").fails("--where: ")
	require.Contains(t, bill("phone,name\n19900000001,王\n").fails("would be left out"), "no column for ${due}")
	bill("phone,due\n19900000001,70\n").succeeds()
	require.Equal(t, []string{"【shop】王应付900元", "【shop】顾客应付50元", "【shop】顾客应付70元"},
		xslices.Map(shop.gateway.Taken(), func(m gatewaytest.Message) string { return m.Text }))
}

func TestSendTypesItsColumnsByItsOwnFile(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	shop.sendAtOnce("phone,单号,due\n19900000001,123,无\n19900000002,124,欠款\n").succeeds()
	printed := shop.sendAtOnce("phone,单号,due\n19900000001,00123,5\n19900000002,SF001,7\n", "--text", "${单号}", "--where", "due > 1").succeeds()
	require.Contains(t, printed, "单号: it is not stored")
	require.ElementsMatch(t, []string{"【shop】00123，拒收请回复R", "【shop】SF001，拒收请回复R"},
		xslices.Map(shop.gateway.Taken()[2:], func(m gatewaytest.Message) string { return m.Text }))
}

func TestSendPicksAcrossThePagesOfALongFile(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	file := []byte("phone,n\n")
	for i := range 6000 {
		file = fmt.Appendf(file, "%s,%d\n", number(i), i)
	}
	shop.sendAtOnce(string(file), "--where", "n == 0 || n == 5999").succeeds()
	require.Equal(t, []string{number(0), number(5999)}, shop.recipients())
}

func TestARehearsalChangesNoCustomer(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	shop.Create("/customers", object{"phone": number(1), "name": "真名"})
	before := shop.Items("/customers")
	const file = "手机号,姓名,积分,是否退订\n19900000001,TEST,5,否\n19900000002,新人,9,否\n19900000003,退了,9,是\n"
	for _, rehearse := range [][]string{{"--sandbox"}, {"--channel", "Sandbox (sends nothing)"}} {
		printed := shop.sendAtOnce(file, append(rehearse, "--where", "积分 > 1", "--text", "${name}有${积分}分")...).succeeds()
		for _, said := range []string{"TEST有5分", "1 left out: the file says that they refuse marketing", "2  accepted"} {
			require.Contains(t, printed, said)
		}
		require.NotContains(t, printed, "no column")
	}
	require.Equal(t, before, shop.Items("/customers"))
	shop.requireNone("/attributes", "/blacklist")
}

func TestOnlyAServiceNoticeReachesThoseWhoOptedOut(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	shop.Call("POST /blacklist", object{"phone": number(1)})
	const file = "phone\n19900000001\n"
	shop.sendAtOnce(file, "--kind", "notice").fails("would be left out")
	shop.sendAtOnce(file, "--kind", "marketing", "--service-notice").fails("--service-notice: ")
	shop.sendAtOnce(file, "--service-notice").succeeds()
	require.Equal(t, []string{number(1)}, shop.recipients())
}

func TestARuleCannotReachOutsideTheFile(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	shop.Create("/customers", object{"phone": number(0)})
	for _, rule := range []string{"true) || (true", "true) || true //", "true /*", "true; true", ""} {
		shop.sendAtOnce(customerFile, "--where", rule).fails("--where: ")
	}
	shop.requireUntouched()
	require.Contains(t, shop.sendAtOnce(customerFile, "--where", "false || true // everyone").succeeds(), "3 of 3 customers")
	require.Equal(t, []string{number(1), number(2), number(3)}, shop.recipients())
}

func TestSendLeavesNothingBehindUnlessConfirmed(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	for answer, why := range map[string]string{"n\n": "you declined", "\n": "you declined", "": "--yes sends without asking"} {
		shop.send(strings.NewReader(answer), customerFile, "--text", "你好", "--sandbox").fails(why)
	}
	keyboard, typing := io.Pipe()
	defer typing.Close()
	asking := shop.send(keyboard, customerFile, "--text", "你好")
	asking.awaitOutput("[y/N]")
	asking.interrupt()
	asking.fails("nothing was sent: interrupted")

	shop.requireUntouched()
	require.Len(t, shop.Items("/channels"), 1)
	require.Len(t, shop.Items("/customers"), 3)
}

func TestSendNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	for why, args := range map[string][]string{
		"--text: the ${":                   {"--text", "${name"},
		"--signature: ":                    {"--signature", "【茶铺】"},
		"--kind is marketing or notice":    {"--kind", "code"},
		"there are: main":                  {"--channel", "spare"},
		"none of the others can be":        {"--channel", "main", "--sandbox"},
		"valid API key":                    {"--api-key", "hy_wrong"},
		"give --api-key":                   {"--api-key", ""},
		"is not an http or https URL":      {"--server", "localhost:8686"},
		"answered 404, and not as Hongyan": {"--server", shop.gateway.URL},
		"--encoding: ":                     {"--encoding", "morse"},
		"积分":                               {"--where", "积分 > 1"},
		"nobody in the file matches":       {"--where", `城市 == "拉萨"`},
	} {
		shop.sendAtOnce(customerFile, args...).fails(why)
	}
	shop.sendAtOnce("姓名,城市\n王女士,上海\n").fails("phone")
	shop.requireUntouched()
}

func TestSendPassesOnHowToReadTheFile(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	const file = "home,work,since\n19900000001,19900000002,01/02/2026\n"
	shop.sendAtOnce(file, "--map", "phone:work").fails("--date-order: ")
	shop.sendAtOnce(file, "--map", "phone:work", "--date-order", "dmy", "--where", `since == date("2026-02-01")`,
		"--kind", "notice", "--signature", "茶铺", "--channel", shop.channel).succeeds()
	require.Equal(t, []string{number(2)}, shop.recipients())
	require.Equal(t, "【茶铺】你好", shop.gateway.Taken()[0].Text)
}

func TestOnlyAnAskedForSandboxIsUsed(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	for range 2 {
		printed := shop.sendAtOnce(customerFile, "--sandbox").succeeds()
		require.Contains(t, printed, "the sandbox, which sends nothing")
		require.Contains(t, printed, "nothing reached a phone")
	}
	require.Len(t, shop.Items("/channels"), 2)
	require.Empty(t, shop.gateway.Taken())
	shop.Call("DELETE /channels/"+shop.channel, nil)
	shop.sendAtOnce(customerFile).fails("no real channel")
}

func TestSendFailsWhenMessagesDo(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	shop.gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict { return gatewaytest.Reject })
	require.Contains(t, shop.sendAtOnce(customerFile).fails("3 failed and 0 are unknown"), "3  rejected")
	printed := shop.sendAtOnce(customerFile, "--text", "${nmae}您好").fails("all who match would be left out")
	require.Contains(t, printed, "The file has no column for ${nmae}")
	require.Contains(t, printed, "3 left out: missing_variable")
}

func TestCustomersTextCannotActOnTheTerminal(t *testing.T) {
	t.Parallel()
	shop := newSender(t, apptest.Start(t))
	printed := shop.sendAtOnce("手机号,姓名\n19900000001,王\u009b2J\u202e士\n\x1b[31m1990,李\n", "--text", "${name}\x1b[2J\r您好").succeeds()
	require.Contains(t, printed, `\x1b[2J\r您好`)
	require.False(t, strings.ContainsAny(printed, "\x1b\r\u009b\u202e"), printed)
}

func TestCtrlCLeavesTheCampaignRunning(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := newSender(t, node)
	runOn(t, node.Config, "hold").succeeds()
	watching := shop.sendAtOnce(customerFile)
	watching.awaitOutput("an operator holds sending")
	watching.interrupt()
	campaign := "/campaigns/" + shop.Items("/campaigns")[0]["id"].(string)
	require.Contains(t, watching.fails("interrupted"), "-X POST "+shop.URL+"/api/v1"+campaign+"/cancel")

	runOn(t, node.Config, "release").succeeds()
	require.Equal(t, counts{"accepted": 3}, shop.Await(campaign, "finished"))
}

func TestSendRidesOutARestart(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := newSender(t, node)
	closed := time.Now().In(time.FixedZone("Shanghai", 8*60*60)).Add(6 * time.Hour)
	shop.Call("PATCH /settings", object{"send_window": object{"start": closed.Format("15:04"), "end": closed.Add(time.Hour).Format("15:04")}})
	watching := shop.sendAtOnce(customerFile)
	watching.awaitOutput("send window")
	node.Stop()
	watching.awaitOutput("The server does not answer")
	node.Restart()
	shop.Call("PATCH /settings", object{"send_window": nil})
	require.Contains(t, watching.succeeds(), "3  accepted")
	require.Len(t, shop.gateway.Taken(), 3)
}

func TestALaunchWithNoAnswerIsMadeOnce(t *testing.T) {
	t.Parallel()
	for _, arrives := range []bool{false, true} {
		t.Run(fmt.Sprint("arrives ", arrives), func(t *testing.T) {
			shop := newSender(t, apptest.Start(t))
			target, err := url.Parse(shop.URL)
			require.NoError(t, err)
			forward := httputil.NewSingleHostReverseProxy(target)
			var broken atomic.Bool
			proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !strings.HasSuffix(r.URL.Path, "/launch") || broken.Swap(true) {
					forward.ServeHTTP(w, r)
					return
				}
				if arrives {
					forward.ServeHTTP(httptest.NewRecorder(), r)
				}
				w.WriteHeader(http.StatusBadGateway)
			}))
			defer proxy.Close()
			shop.sendAtOnce(customerFile, "--server", proxy.URL).succeeds()
			require.Len(t, shop.gateway.Taken(), 3)
		})
	}
}
