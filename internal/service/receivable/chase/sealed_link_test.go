package chase_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestADigestsLinkIsStoredEncrypted(t *testing.T) {
	o := newFixture(t)
	private := o.addChat("dingtalk_app")
	o.policy(object{"channel_ids": []string{private.id}})
	o.invoice("A", nil)
	o.scan(0)
	apptest.Until(t, "it is sent", func() bool { return len(o.Items("/receivables/digests?state=sent")) == 1 })
	secret := linkSecret.FindStringSubmatch(private.received())[1]
	o.Stranger().Call("POST /digest-links/read", object{"secret": secret})

	database, err := db.Open(t.Context(), o.node.Config.Source("delivery"), delivery.Schema)
	require.NoError(t, err)
	defer database.Close()
	stored, err := db.All(t.Context(), database, db.Column[string], "SELECT variables FROM messages")
	require.NoError(t, err)
	require.Len(t, stored, 1)
	require.NotContains(t, stored[0], secret)
}
