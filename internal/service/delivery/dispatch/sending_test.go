package dispatch_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func attemptOutcomes(f *apptest.Fixture, message object) (outcomes []any) {
	for _, attempt := range f.Items("/messages/" + message["id"].(string) + "/attempts") {
		outcomes = append(outcomes, attempt["outcome"])
	}
	return outcomes
}

func TestAProviderThatThrottlesHalfOfAllCalls(t *testing.T) {
	f := apptest.NewFixture(t, 60)
	calls := 0
	f.Gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict {
		calls++
		return []gatewaytest.Verdict{gatewaytest.Throttle, gatewaytest.Accept}[calls%2]
	})
	f.Channel(f.Gateway, object{"retry_delays_ms": []int{}})
	require.Equal(t, apptest.Counts{"accepted": 60}, f.Await(f.Launch(nil), "finished"))
	require.ElementsMatch(t, f.Audience, f.Gateway.Recipients())
}

func TestAChannelFaultAt40Of100HoldsTheQueue(t *testing.T) {
	f := apptest.NewFixture(t, 100)
	calls := 0
	f.Gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict {
		if calls++; calls > 40 {
			return gatewaytest.Throttle
		}
		return gatewaytest.Accept
	})
	f.Channel(f.Gateway, object{"retry_delays_ms": []int{}})
	campaign := f.Launch(nil)
	f.AwaitCounts(campaign, apptest.Counts{"accepted": 40, "pending": 60})
	f.Gateway.Resume()
	require.Equal(t, apptest.Counts{"accepted": 100}, f.Await(campaign, "finished"))
	require.ElementsMatch(t, f.Audience, f.Gateway.Recipients())
}

func TestRetriesEndInADeadLetter(t *testing.T) {
	f := apptest.NewFixture(t, 10)
	f.SetVerdicts(map[int]gatewaytest.Verdict{3: gatewaytest.Retry, 4: gatewaytest.Reject}, false)
	f.Channel(f.Gateway, object{"batch_size": 5, "retry_delays_ms": []int{10, 20}})
	campaign := f.Launch(nil)
	require.Equal(t, apptest.Counts{"accepted": 8, "failed": 2}, f.Await(campaign, "finished"))
	failed := f.Messages(campaign, "failed")
	require.Equal(t, []any{"retries_used_up", "rejected", "CODE_rejected"}, []any{failed[0]["reason"], failed[1]["reason"], failed[1]["code"]})

	f.Gateway.Resume()
	f.Call("POST /messages/"+failed[0]["id"].(string)+"/resend", nil)
	f.AwaitCounts(campaign, apptest.Counts{"accepted": 9, "failed": 1})
	f.Await(campaign, "finished")
	require.Equal(t, []any{"retry", "retry", "retry", "accepted"}, attemptOutcomes(f, failed[0]))
	f.Refused(http.StatusConflict, "cannot_resend", "POST /messages/"+failed[0]["id"].(string)+"/resend", nil)
}

func TestARefusedCallIsSplitUntilOneMessageFails(t *testing.T) {
	f := apptest.NewFixture(t, 100)
	f.SetVerdicts(map[int]gatewaytest.Verdict{37: gatewaytest.Refuse}, false)
	f.Channel(f.Gateway, object{"batch_size": 50, "retry_delays_ms": []int{}})
	campaign := f.Launch(nil)
	require.Equal(t, apptest.Counts{"accepted": 99, "failed": 1}, f.Await(campaign, "finished"))
	require.Equal(t, f.Audience[37], f.Messages(campaign, "failed")[0]["phone"])
	require.Len(t, f.Gateway.Taken(), 99)
}

func TestALookupSettlesDroppedCalls(t *testing.T) {
	f := apptest.NewFixture(t, 10)
	f.SetVerdicts(map[int]gatewaytest.Verdict{2: gatewaytest.DropAfter, 7: gatewaytest.DropBefore}, true)
	f.Channel(f.Gateway, object{"lookup": true, "timeout_ms": 4000})
	campaign := f.Launch(nil)
	require.Equal(t, apptest.Counts{"accepted": 10}, f.Await(campaign, "finished"))
	require.ElementsMatch(t, f.Audience, f.Gateway.Recipients())
	require.Equal(t, []any{"absent", "accepted"}, attemptOutcomes(f, f.Messages(campaign, "")[7]))
}

func TestOnlyWhatWasNotTakenFailsOver(t *testing.T) {
	f := apptest.NewFixture(t, 20)
	second := gatewaytest.Start(t)
	f.SetVerdicts(map[int]gatewaytest.Verdict{2: gatewaytest.DropAfter, 10: gatewaytest.Throttle}, false)
	f.Channel(second, object{"priority": 2})
	f.Channel(f.Gateway, object{"priority": 1, "max_in_flight": 1})
	campaign := f.Launch(nil)
	require.Equal(t, apptest.Counts{"accepted": 19, "unknown": 1}, f.Await(campaign, "finished"))
	require.ElementsMatch(t, f.Audience, append(f.Gateway.Recipients(), second.Recipients()...))
	require.Equal(t, f.Audience[:10], f.Gateway.Recipients()[:10], "a channel that is only busy does not spill")

	unknown := "POST /messages/" + f.Messages(campaign, "unknown")[0]["id"].(string) + "/resend"
	f.Refused(http.StatusConflict, "may_have_arrived", unknown, nil)
	f.Gateway.Resume()
	f.Call(unknown+"?include_unknown=true", nil)
	f.AwaitCounts(campaign, apptest.Counts{"accepted": 20})
}

func TestTwoNodesClaimEachMessageOnce(t *testing.T) {
	f := apptest.NewFixture(t, 600)
	config := f.Node.Config
	config.Listen = "127.0.0.1:0"
	apptest.StartWith(t, config)
	f.Channel(f.Gateway, object{"max_in_flight": 8})
	require.Equal(t, apptest.Counts{"accepted": 600}, f.Await(f.Launch(nil), "finished"))
	require.ElementsMatch(t, f.Audience, f.Gateway.Recipients())
}

func TestASlowChannelDoesNotDelayOtherMerchants(t *testing.T) {
	f := apptest.NewFixture(t, 10)
	f.LaunchStalled(2, nil)
	other := f.Node.Shop().Unlimited()
	other.AddCustomers(10)
	other.Channel(gatewaytest.Start(t), nil)
	require.Equal(t, apptest.Counts{"accepted": 10}, other.Await(other.Launch(nil), "finished"))
}

func TestSendingGoesOnDuringALargeImport(t *testing.T) {
	f := apptest.NewFixture(t, 20)
	campaign := f.LaunchStalled(2, nil)
	file := []byte("phone\n")
	for i := range 1_000_000 {
		file = fmt.Appendf(file, "138%08d\n", i)
	}
	job := "GET /imports/" + f.Call("POST /imports?kind=customers", file)["id"].(string)
	f.Gateway.Resume()
	f.Call("POST /segments/preview", object{"rule": "n >= 0"})
	require.Equal(t, apptest.Counts{"accepted": 20}, f.Await(campaign, "finished"))
	require.Equal(t, "running", f.Call(job, nil)["state"], "the campaign did not wait for the import")
}

func TestTheSandboxIsLabelledAndNeverMixesWithRealSending(t *testing.T) {
	f := apptest.NewFixture(t, 3)
	f.Call("PATCH /settings", object{"marketing_caps": []object{{"count": 1, "hours": 24}}})
	sandbox := f.Call("POST /channels", object{"name": "try", "kind": "sandbox", "config": object{}, "priority": -1})
	sandboxed := f.Launch(nil)
	require.Equal(t, apptest.Counts{"accepted": 3}, f.Await(sandboxed, "finished"))
	for _, labelled := range []object{sandbox, f.Call("GET "+sandboxed, nil), f.Messages(sandboxed, "")[0]} {
		require.Equal(t, true, labelled["sandbox"])
	}
	require.EqualValues(t, 0, f.Call("GET "+sandboxed, nil)["billed_parts"])

	gateway := f.Channel(f.Gateway, nil)
	f.Refused(http.StatusUnprocessableEntity, "sandbox_mixed", "PATCH "+f.Draft(nil), object{"channel_ids": []any{sandbox["id"], gateway["id"]}})
	f.Await(f.Launch(object{"channel_ids": []any{sandbox["id"]}}), "finished")
	require.Empty(t, f.Gateway.Taken())
	f.Await(f.Launch(nil), "finished")
	require.ElementsMatch(t, f.Audience, f.Gateway.Recipients(), "the sandbox campaigns used no slot of the cap")
}

func TestACodeOvertakesACampaign(t *testing.T) {
	f := apptest.NewFixture(t, 100)
	campaign := f.LaunchStalled(4, nil)
	f.SendMessage(f.Template("code", "${code}"), "13800138000")
	f.Gateway.Resume()
	f.Await(campaign, "finished")
	require.Contains(t, f.Gateway.Recipients()[:20], "+8613800138000")
}
