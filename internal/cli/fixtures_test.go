package cli_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// sender is a merchant who can send through a gateway at any hour, a message at a time.
type sender struct {
	*apptest.Shop
	gateway *gatewaytest.Gateway
	channel string
}

func newSender(t *testing.T, node *apptest.Node) sender {
	s := sender{Shop: node.Shop().Unlimited(), gateway: gatewaytest.Start(t)}
	s.channel = s.Channel(s.gateway, object{"name": "main", "max_in_flight": 1, "lookup": true})["id"].(string)
	return s
}

func (s sender) recipients() []string { return slices.Sorted(slices.Values(s.gateway.Recipients())) }

func number(i int) string { return fmt.Sprintf("+861990000%04d", i) }

func (s sender) sendOne(to string) (path string) {
	return "/messages/" + s.Create("/messages", object{"phone": to, "template_id": s.Template("notice", "你好")})
}

// awaitField returns a resource once a field of it has a value.
func (s sender) awaitField(path, field string, value any) (resource object) {
	s.T.Helper()
	apptest.Until(s.T, fmt.Sprint(path, " has ", field, " ", value), func() bool {
		resource = s.Call("GET "+path, nil)
		return resource[field] == value
	})
	return resource
}
