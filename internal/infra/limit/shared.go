package limit

import (
	"context"
	"errors"
	"math"
	"slices"
)

// Shared counts for all nodes in one place. While that fails, each node allows its share of every limit.
type Shared struct {
	All Limiter
	// Own also counts what All allowed here, so that an outage does not begin with empty windows.
	Own *Memory
	// Nodes returns the last known number of nodes.
	Nodes func() int
}

// Take implements Limiter, and never fails.
func (s Shared) Take(ctx context.Context, windows ...Window) (Verdict, error) {
	verdict, err := s.All.Take(ctx, windows...)
	if err == nil && verdict.Undo == nil {
		return verdict, nil
	}
	own := slices.Clone(windows)
	for i, w := range windows {
		own[i].Limit = math.MaxInt
		if err != nil {
			own[i].Limit = max(1, w.Limit/s.Nodes())
		}
	}
	ownVerdict, _ := s.Own.Take(ctx, own...)
	if err != nil {
		return ownVerdict, nil //nolint:nilerr // This node's share stands in for the shared count.
	}
	return Verdict{Undo: func(ctx context.Context) error { return errors.Join(verdict.Undo(ctx), ownVerdict.Undo(ctx)) }}, nil
}

// Forget implements Limiter.
func (s Shared) Forget(ctx context.Context, windows ...Window) error {
	return errors.Join(s.All.Forget(ctx, windows...), s.Own.Forget(ctx, windows...))
}
