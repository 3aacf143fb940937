package trace_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

func TestAHeaderIsContinuedOnlyIfItIsWellFormed(t *testing.T) {
	const id = "4bf92f3577b34da6a3ce929d0e0e4736"
	sampled := "00-" + id + "-00f067aa0ba902b7-01"
	require.Equal(t, sampled, trace.Parent(trace.Resume(t.Context(), sampled)))
	unsampled := "00-" + id + "-00f067aa0ba902b7-00"
	require.Equal(t, unsampled, trace.Parent(trace.Resume(t.Context(), unsampled)))
	require.Equal(t, "00-"+id+"-0000000000000001-00", trace.Parent(trace.With(t.Context(), id)))
	for _, header := range []string{"", id, strings.ToUpper(sampled), "00-" + id + "-0000000000000000-01", sampled + "\r\nHost: other"} {
		fresh := trace.ID(trace.Resume(t.Context(), header))
		require.True(t, trace.Valid(fresh))
		require.NotEqual(t, id, fresh, header)
	}
}

func TestWithNoRecorderTheSendPathAllocatesNothing(t *testing.T) {
	ctx, buffer := trace.With(t.Context(), trace.New()), make([]byte, 0, 64)
	require.Zero(t, testing.AllocsPerRun(100, func() {
		ctx, end := trace.Start(ctx, "send")
		buffer = trace.AppendParent(ctx, buffer[:0])
		end(nil)
	}))
}

func TestAnErrorCarriesTheTraceOfTheWorkThatFailed(t *testing.T) {
	loop := trace.With(t.Context(), "loop")
	err := trace.Follow(loop, "stored", "work", func(ctx context.Context) error { return fmt.Errorf("in %s: %w", trace.ID(ctx), io.EOF) })
	require.EqualError(t, err, "in stored: EOF (trace stored)")
	require.ErrorIs(t, err, io.EOF)
	require.Equal(t, "stored", trace.ID(trace.FromError(loop, errors.Join(io.ErrClosedPipe, err))))
	require.Equal(t, "loop", trace.ID(trace.FromError(loop, io.EOF)))
}
