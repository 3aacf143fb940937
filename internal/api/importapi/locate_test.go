package importapi

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

func TestAnUnreachableServiceHidesOnlyItsOwnImports(t *testing.T) {
	answers := func(name string, err error) KindFinder {
		return func(context.Context, ident.Merchant, ident.ID) (string, error) { return name, err }
	}
	findKind := func(finders ...KindFinder) (string, error) {
		return (&handlers{Deps: Deps{KindFinders: finders}}).findKind(t.Context(), 1, 1)
	}
	errDown := errors.New("the service is unreachable")
	errNotFound := &problem.Problem{Kind: problem.NotFound}
	has, lacks, down := answers("staff", nil), answers("", errNotFound), answers("", errDown)

	for _, finders := range [][]KindFinder{{has, down}, {down, has}, {lacks, has}} {
		name, err := findKind(finders...)
		require.NoError(t, err)
		require.Equal(t, "staff", name)
	}
	for _, finders := range [][]KindFinder{{lacks, down}, {down, lacks}} {
		_, err := findKind(finders...)
		require.ErrorIs(t, err, errDown)
	}
	_, err := findKind(lacks, lacks)
	require.ErrorIs(t, err, errNotFound)
}
