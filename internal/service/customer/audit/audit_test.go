package audit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

func TestOnlyAnUnconfirmedEntryCanBeChangedOrWithdrawn(t *testing.T) {
	const merchant ident.Merchant = 1
	ctx := t.Context()
	log := audit.New(dbtest.Open(t, store.Schema), time.Now)
	confirmed := audit.Entry{ID: ident.New(), Action: "create-segment", Details: []string{audit.Unconfirmed}}
	refused := audit.Entry{ID: ident.New(), Action: "delete-segment", Details: []string{audit.Unconfirmed}}
	for _, entry := range []audit.Entry{confirmed, refused, confirmed} { // Recording an entry again adds nothing.
		require.NoError(t, log.Record(ctx, merchant, entry))
	}

	for _, name := range []string{"first", "second"} {
		require.NoError(t, log.Confirm(ctx, merchant, audit.Entry{ID: confirmed.ID, TargetName: name}))
	}
	require.NoError(t, log.Withdraw(ctx, merchant, confirmed.ID))
	require.NoError(t, log.Withdraw(ctx, merchant, refused.ID))

	listed, err := log.List(ctx, merchant, audit.Filter{}, page.Request{Limit: 10})
	require.NoError(t, err)
	require.Equal(t, []string{"create-segment first"}, xslices.Map(listed.Items, func(e audit.Entry) string { return e.Action + " " + e.TargetName }))
}
