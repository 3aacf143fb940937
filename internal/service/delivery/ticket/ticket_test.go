//go:build cluster

package ticket_test

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ticket"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestFewTicketsAreOutAndTheirCopiesSendNothingTwice(t *testing.T) {
	node, gateway := apptest.Start(t), gatewaytest.Start(t)
	require.NotEmpty(t, node.Config.AMQP)
	shop := node.Shop().Unlimited()
	audience := shop.AddCustomers(45_000)
	shop.Channel(gateway, apptest.Object{"batch_size": 500, "max_in_flight": 1})
	gateway.StallAfter(1000)

	// A second consumer takes tickets and claims nothing, as a node that dies holding them would.
	stolen := make(chan store.Ticket, 100)
	var traced atomic.Value
	stealing, stop := context.WithCancel(t.Context())
	go ticket.Topic.Consume(stealing, node.Queue, 10, func(ctx context.Context, t store.Ticket) error {
		traced.CompareAndSwap(nil, trace.ID(ctx))
		stolen <- t
		return ctx.Err()
	})
	campaign := shop.Draft(nil)
	launch := shop.Try("POST "+campaign+"/launch", nil)
	apptest.Until(t, "a call is on the wire, and tickets have come again", func() bool { return gateway.Stalled() > 0 && len(stolen) >= 3 })
	stop()
	require.Equal(t, launch.Header.Get("X-Trace-Id"), traced.Load())
	shop.Call("POST "+campaign+"/pause", nil)
	gateway.Resume()
	for range 3 {
		copied := <-stolen
		require.LessOrEqual(t, copied.Last, int64(30_000))
		require.NoError(t, ticket.Topic.Publish(t.Context(), node.Queue, copied, copied, copied))
	}
	single := shop.Create("/messages", apptest.Object{"phone": "13700000000", "template_id": shop.Template("notice", "hello")})
	apptest.Until(t, "a later message has gone", func() bool { return shop.Call("GET /messages/"+single, nil)["state"] == "accepted" })
	require.Less(t, len(gateway.Taken()), 2002, "a ticket does not undo a pause")

	shop.Call("POST "+campaign+"/resume", nil)
	require.Equal(t, apptest.Counts{"accepted": len(audience)}, shop.Await(campaign, "finished"))
	require.Equal(t, strings.Join(append([]string{"+8613700000000"}, audience...), ""), strings.Join(slices.Sorted(slices.Values(gateway.Recipients())), ""))
}
