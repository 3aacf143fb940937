package keyring

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

var schema = db.Schema{Service: "test", Migrations: fstest.MapFS{"migrations/001_keys.sql": {Data: []byte(`-- Readable from version 1.
CREATE TABLE leader_keys (name VARCHAR(16) NOT NULL PRIMARY KEY, wrapped VARBINARY(128) NOT NULL);
CREATE TABLE follower_keys (name VARCHAR(16) NOT NULL PRIMARY KEY, wrapped VARBINARY(128) NOT NULL);
`)}}}

func TestOneSecretKeyOpensBothKeyringsWhereverARotationStops(t *testing.T) {
	ctx, database := t.Context(), dbtest.Open(t, schema)
	first, second, third := NewKey(), NewKey(), NewKey()
	open := func(service string, secret []byte) *Keyring {
		keys, err := Open(ctx, database, service, secret)
		require.NoError(t, err)
		return keys
	}
	sealed := open("follower", first).Seal("here", []byte("plain"))
	requireOpens := func(secret []byte) {
		plain, err := open("follower", secret).Unseal("here", sealed)
		require.NoError(t, err)
		require.Equal(t, "plain", string(plain))
	}
	failAtTheLeadersCommit := func(from, to []byte) {
		leader := open("leader", from)
		leader.RotateWith(open("follower", from))
		leader.table = "missing"
		require.Error(t, leader.Rewrap(ctx, to))
		requireOpens(from)
		requireOpens(to)
	}
	failAtTheLeadersCommit(first, second)
	require.NoError(t, open("leader", first).Rewrap(ctx, second)) // It stands as after a crash that follows that commit.
	failAtTheLeadersCommit(second, NewKey())

	leader := open("leader", second)
	leader.RotateWith(open("follower", second))
	require.NoError(t, leader.Rewrap(ctx, third))
	open("leader", third)
	requireOpens(third)
	for _, old := range [][]byte{first, second} {
		_, err := Open(ctx, database, "follower", old)
		require.ErrorIs(t, err, ErrWrongKey)
	}
}
