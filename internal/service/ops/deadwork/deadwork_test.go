package deadwork_test

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestDeadWorkIsShownAndCanBeReplayedOrDiscarded(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	admin := node.Admin()
	require.NoError(t, node.Ops.Set(t.Context(), "queue_retry_delay", "10ms"))
	const chores queue.Topic[string] = "chores.v1"
	var fixed atomic.Bool
	done := make(chan string, 2)
	go chores.Consume(t.Context(), node.Queue, 1, func(_ context.Context, chore string) error {
		if !fixed.Load() {
			return errors.New("the broom is broken")
		}
		done <- chore
		return nil
	})
	require.NoError(t, chores.Publish(t.Context(), node.Queue, "sweep", "sweep"))
	apptest.Until(t, "both are dead", func() bool { return len(admin.Items("/admin/dead-work")) == 2 })
	dead := admin.Items("/admin/dead-work")
	require.Subset(t, dead[0], object{"queue": "chores.v1", "body": `"sweep"`, "cause": "the broom is broken"})
	node.AwaitAlert(admin, "/admin/alerts", "dead_work")
	require.Len(t, admin.Items("/admin/alerts?kind=dead_work"), 1)

	fixed.Store(true)
	admin.Call("POST /admin/dead-work/"+dead[0]["id"].(string)+"/replay", nil)
	require.Equal(t, "sweep", <-done)
	admin.Refused(http.StatusNotFound, "not_found", "POST /admin/dead-work/"+dead[0]["id"].(string)+"/replay", nil)
	admin.Call("DELETE /admin/dead-work/"+dead[1]["id"].(string), nil)
	require.Empty(t, admin.Items("/admin/dead-work"))
	require.Empty(t, done)
}
