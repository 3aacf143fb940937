package chase_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

// fixture is a merchant with a salesperson, her supervisor, finance and legal, whose digests go to a webhook.
type fixture struct {
	*apptest.Shop
	node    *apptest.Node
	hook    *webhooktest.Receiver
	channel string
	today   date.Day
}

const maxTestDuration = 10 * time.Minute

func today(node *apptest.Node) date.Day { return date.In(node.Config.Clock(), "Asia/Shanghai") }

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	node := apptest.Start(t)
	if today(node) != date.In(node.Config.Clock().Add(maxTestDuration), "Asia/Shanghai") { // The day must not turn during a test.
		node.Advance(maxTestDuration)
	}
	o := &fixture{Shop: node.Shop(), node: node, hook: webhooktest.Start(t), today: today(node)}
	o.Create("/staff", object{"code": "boss", "name": "Bo"})
	o.Create("/staff", object{"code": "fin", "name": "Fei", "role": "finance"})
	o.Create("/staff", object{"code": "law", "name": "Lu", "role": "legal"})
	o.Create("/staff", object{"code": "amy", "name": "Amy", "supervisor_code": "boss", "addresses": object{"dingtalk_app": "amy", "phone": "13800138000"}})
	o.channel = o.Create("/channels", object{"name": "hook", "kind": "webhook", "config": o.hook.Config(), "retry_delays_ms": []int{1}})
	o.policy(object{"channel_ids": []string{o.channel}, "language": "en", "stale_after_days": 0})
	return o
}

func (o *fixture) policy(fields object) { o.Call("PATCH /receivables/policy", fields) }

// in is the date so many days from today.
func (o *fixture) in(days int) string { return o.today.Plus(days).String() }

// invoice adds one of Amy's, for 1,000 and ten days overdue unless fields say otherwise, and returns its path.
func (o *fixture) invoice(number string, fields object) string {
	body := object{"number": number, "customer": "Acme", "amount": "1000", "due_date": o.in(-10), "owner": "amy"}
	maps.Copy(body, fields)
	return "/receivables/" + o.Create("/receivables", body)
}

// goTo lets time pass until so many days from the test's first.
func (o *fixture) goTo(days int) {
	if left := o.today.Plus(days) - today(o.node); left > 0 {
		o.node.Advance(time.Duration(left) * 24 * time.Hour)
	}
}

// scan scans so many days from the test's first, and returns "type recipient numbers" for each digest that it made.
func (o *fixture) scan(days int) (made []string) {
	o.goTo(days)
	count := int(o.Call("POST /receivables/scans?wait=true", object{"business_date": o.in(days)})["digest_count"].(float64))
	for _, digest := range o.Items("/receivables/digests")[:count] {
		made = append(made, summary(o.text(digest)))
	}
	slices.Sort(made)
	return made
}

func (o *fixture) text(digest object) object {
	return o.Call("GET /receivables/digests/"+digest["id"].(string)+"/text", nil)
}

func summary(text object) string {
	return strings.Join(append([]string{text["type"].(string), text["recipient"].(string)}, column(text, "number")...), " ")
}

func column(text object, name string) (cells []string) {
	for _, item := range text["items"].([]any) {
		cells = append(cells, fmt.Sprint(item.(object)[name]))
	}
	return cells
}

// await returns the newest digest, once it is in a state.
func (o *fixture) await(state string) (digest object) {
	apptest.Until(o.T, "the digest is "+state, func() bool {
		all := o.Items("/receivables/digests")
		if len(all) > 0 {
			digest = all[0]
		}
		return digest["state"] == state
	})
	return digest
}

// posted returns the data of the webhook's events, once there are so many.
func (o *fixture) posted(count int) (data []object) {
	apptest.Until(o.T, "the webhook has its events", func() bool { return len(o.hook.Events()) >= count })
	for _, event := range o.hook.Events() {
		var one object
		require.NoError(o.T, json.Unmarshal(event.Data, &one))
		data = append(data, one)
	}
	require.Len(o.T, data, count)
	return data
}

// chat plays DingTalk, for an app or for a group's robot.
type chat struct {
	id     string
	mutex  sync.Mutex
	bodies strings.Builder
}

func (o *fixture) addChat(kind string) *chat {
	c := new(chat)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		_, _ = io.Copy(&c.bodies, r.Body)
		fmt.Fprint(w, `{"errcode": 0, "access_token": "t", "expires_in": 7200}`)
	}))
	o.T.Cleanup(server.Close)
	config := object{"url": server.URL}
	if kind == "dingtalk_app" {
		config = object{"app_key": "k", "app_secret": "s", "agent_id": 1, "endpoint": server.URL}
	}
	c.id = o.Create("/channels", object{"name": kind, "kind": kind, "config": config})
	return c
}

func (c *chat) received() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.bodies.String()
}

var linkSecret = regexp.MustCompile(`/digest#([^"\\]+)`)
