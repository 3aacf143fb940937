package merchant_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

func TestKeysFromBeforeTheUpgradeFollowTheirCreators(t *testing.T) {
	ctx, source := t.Context(), dbtest.Empty(t)
	old, err := db.Open(ctx, source, store.Schema.UpTo(3))
	require.NoError(t, err)
	exec := func(statement string, args ...any) {
		_, err := old.Exec(ctx, statement, args...)
		require.NoError(t, err)
	}
	const gone, demoted = 7, 8
	exec("INSERT INTO merchants VALUES (1, 'shop', 'Asia/Shanghai', 'CN', 'CNY', '', '', 'active', '', 1)")
	exec("INSERT INTO users VALUES (?, 1, 'li', '小李', 'viewer', '', 1, 1)", demoted)
	for id, key := range map[int]struct {
		name string
		by   int
	}{10: {"command line", 0}, 20: {"left", gone}, 30: {"its child", gone}, 40: {"demoted", demoted}} {
		exec(`INSERT INTO api_keys VALUES (?, 1, ?, ?, 'hy_', '["*"]', ?, 1000, 0)`, id, token.Digest(key.name), key.name, key.by)
	}
	exec("INSERT INTO audit_entries VALUES (1, 21, 1001, 'user', ?, '老王', 'create-key', 'k', 'left', '[]', '', '')", gone)
	exec("INSERT INTO audit_entries VALUES (1, 31, 1001, 'key', 20, 'left', 'create-key', 'u', 'its child', '[]', '', '')")
	exec("INSERT INTO links VALUES (50, ?, 'invite', 1, 0, 'owner', 'back', ?, 1, ?)", token.Digest("link"), gone, db.Millis(time.Now().Add(time.Hour)))
	require.NoError(t, old.Close())

	database, err := db.Open(ctx, source, store.Schema)
	require.NoError(t, err)
	defer database.Close()
	service := merchant.New(database, nil, time.Now)
	for _, ended := range []string{"left", "its child"} {
		_, err := service.Authenticate(ctx, ended)
		require.Equal(t, problem.Unauthorized, problem.From(err).Kind)
	}
	for name, scopes := range map[string]access.Scopes{"command line": {access.Everything}, "demoted": access.Viewer.Scopes()} {
		bearer, err := service.Authenticate(ctx, name)
		require.NoError(t, err)
		require.Equal(t, scopes, bearer.Key.Scopes)
	}
	_, err = store.LinkByDigest(ctx, database, token.Digest("link"), time.Now())
	require.ErrorIs(t, err, db.ErrNoRows)

	require.NoError(t, database.Write(ctx, func(tx *db.Tx) error { return store.RevokeOrphanedKeys(ctx, tx, time.Now()) }))
	keys, err := service.Keys(ctx, 1, page.Request{})
	require.NoError(t, err)
	require.Equal(t, [][]any{{"小李", "", false}, {"老王", "left", true}, {"老王", "", true}, {"", "", false}},
		xslices.Map(keys.Items, func(k merchant.APIKey) []any { return []any{k.CreatorName, k.CreatedWithKey, !k.RevokedAt.IsZero()} }))
}
