package cli_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAFirstRunPrintsALinkThatMakesOneAdministrator(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	serve := func() (*command, []string) {
		server := run(t, "serve", "--data", data, "--listen", "127.0.0.1:0")
		server.awaitOutput(`"msg":"serving"`)
		return server, regexp.MustCompile(`(http://\S+)/welcome#\w+`).FindStringSubmatch(server.printed())
	}
	stop := func(server *command) {
		server.interrupt()
		server.succeeds()
	}
	server, earlier := serve()
	stop(server)
	server, link := serve()
	stranger := &apptest.Shop{T: t, URL: link[1]}
	stranger.Join(link[0], "root").Call("GET /admin/merchants", nil)
	for _, used := range []string{link[0], earlier[0]} {
		stranger.Refused(http.StatusNotFound, "link_not_valid", "POST /links/inspect", object{"secret": apptest.SecretOf(used)})
	}
	require.Equal(t, 1, strings.Count(server.printed(), apptest.SecretOf(link[0])), "the log must not hold it")
	stop(server)

	server, link = serve()
	require.Nil(t, link)
	stop(server)
}

func TestTheOperatorInvitesResetsAndRemovesUsers(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	link := func(args ...string) string { return strings.Fields(runOn(t, node.Config, args...).succeeds())[0] }
	runOn(t, node.Config, "user", "invite").fails("merchant admin")
	owner := shop.Join(link("user", "invite", "--merchant", shop.ID.String()), "owner")
	require.Equal(t, shop.ID, owner.ID)
	runOn(t, node.Config, "user", "remove", owner.Login.Username).fails("last owner")

	admin, second := node.Admin(), shop.Join(link("user", "invite", "--admin"), "second")
	require.Contains(t, runOn(t, node.Config, "user", "list", "--admin").succeeds(), second.Login.Username)
	runOn(t, node.Config, "user", "remove", second.Login.Username).succeeds()
	second.Refused(http.StatusUnauthorized, "unauthorized", "GET /session", nil)

	runOn(t, node.Config, "user", "reset", "nobody").fails("no such user")
	shop.Stranger().Call("POST /links/redeem", object{"secret": apptest.SecretOf(link("user", "reset", admin.Login.Username)), "password": "another long password"})
	admin.Refused(http.StatusUnauthorized, "unauthorized", "GET /session", nil)
	shop.Stranger().Call("POST /session", object{"username": admin.Login.Username, "password": "another long password"})
}
