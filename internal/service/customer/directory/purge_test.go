package directory_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// purger is a fake Purge that records its calls.
type purger struct {
	asked  [][]phone.Number
	scrubs int
	busy   bool
	scrub  func() error
}

func (p *purger) purge() directory.Purge {
	return directory.Purge{
		Files: func(_ context.Context, _ ident.Merchant, numbers []phone.Number, _ ident.ID) (bool, error) {
			p.asked = append(p.asked, numbers)
			return !p.busy, nil
		},
		Scrub: func(context.Context) error {
			if p.scrubs++; p.scrub != nil {
				return p.scrub()
			}
			return nil
		},
	}
}

func TestErasuresShareOnePurgeAndAreDoneOnlyAfterIt(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	var ids []ident.ID
	for i := range 3 {
		created, err := f.Create(ctx, merchant, numberOf(i), directory.Change{})
		require.NoError(t, err)
		_, err = f.Erase(ctx, merchant, created.ID)
		require.NoError(t, err)
		ids = append(ids, created.ID)
	}
	requireAll := func(state string) {
		t.Helper()
		for _, id := range ids {
			erasure, err := f.Erasure(ctx, merchant, id)
			require.NoError(t, err)
			require.Equal(t, state, erasure.State)
		}
	}
	p := &purger{busy: true}
	require.NoError(t, f.FinishErasures(ctx, p.purge()))
	require.Zero(t, p.scrubs)
	requireAll("running")

	errDisk, rival := errors.New("the disk fails"), new(purger)
	p.busy, p.scrub = false, func() error { return errors.Join(errDisk, f.FinishErasures(ctx, rival.purge())) }
	require.ErrorIs(t, f.FinishErasures(ctx, p.purge()), errDisk)
	require.Zero(t, rival.scrubs, "one node purges at a time")
	requireAll("running")

	p.scrub = nil
	require.NoError(t, f.FinishErasures(ctx, p.purge()))
	requireAll("done")
	require.NoError(t, f.FinishErasures(ctx, p.purge()))
	require.Equal(t, 2, p.scrubs)
	require.Len(t, p.asked, 2, "the files are not searched again for a failed scrub")
	require.ElementsMatch(t, []phone.Number{numberOf(0), numberOf(1), numberOf(2)}, p.asked[1])
}
