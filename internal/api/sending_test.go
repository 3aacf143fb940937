package api_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func (r *rig) outcomes(message object) (outcomes []any) {
	for _, attempt := range r.Items("/messages/" + message["id"].(string) + "/attempts") {
		outcomes = append(outcomes, attempt["outcome"])
	}
	return outcomes
}

func TestAProviderThatThrottlesHalfOfAllCalls(t *testing.T) {
	r := newRig(t, 60)
	calls := 0
	r.gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict {
		calls++
		return []gatewaytest.Verdict{gatewaytest.Throttle, gatewaytest.Accept}[calls%2]
	})
	r.Channel(r.gateway, object{"retry_delays_ms": []int{}})
	require.Equal(t, counts{"accepted": 60}, r.Await(r.Launch(nil), "finished"))
	require.ElementsMatch(t, r.audience, r.gateway.Recipients())
}

func TestAChannelFaultAt40Of100HoldsTheQueue(t *testing.T) {
	r := newRig(t, 100)
	calls := 0
	r.gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict {
		if calls++; calls > 40 {
			return gatewaytest.Throttle
		}
		return gatewaytest.Accept
	})
	r.Channel(r.gateway, object{"retry_delays_ms": []int{}})
	campaign := r.Launch(nil)
	r.AwaitCounts(campaign, counts{"accepted": 40, "pending": 60})
	r.gateway.Open()
	require.Equal(t, counts{"accepted": 100}, r.Await(campaign, "finished"))
	require.ElementsMatch(t, r.audience, r.gateway.Recipients())
}

func TestRetriesEndInADeadLetter(t *testing.T) {
	r := newRig(t, 10)
	r.verdicts(map[int]gatewaytest.Verdict{3: gatewaytest.Retry, 4: gatewaytest.Reject}, false)
	r.Channel(r.gateway, object{"batch_size": 5, "retry_delays_ms": []int{10, 20}})
	campaign := r.Launch(nil)
	require.Equal(t, counts{"accepted": 8, "failed": 2}, r.Await(campaign, "finished"))
	failed := r.Messages(campaign, "failed")
	require.Equal(t, []any{"retries_used_up", "rejected", "CODE_rejected"}, []any{failed[0]["reason"], failed[1]["reason"], failed[1]["code"]})

	r.gateway.Open()
	r.Call("POST /messages/"+failed[0]["id"].(string)+"/resend", nil)
	r.AwaitCounts(campaign, counts{"accepted": 9, "failed": 1})
	r.Await(campaign, "finished")
	require.Equal(t, []any{"retry", "retry", "retry", "accepted"}, r.outcomes(failed[0]))
	r.Refused(http.StatusConflict, "cannot_resend", "POST /messages/"+failed[0]["id"].(string)+"/resend", nil)
}

func TestARefusedCallIsSplitUntilOneMessageFails(t *testing.T) {
	r := newRig(t, 100)
	r.verdicts(map[int]gatewaytest.Verdict{37: gatewaytest.Refuse}, false)
	r.Channel(r.gateway, object{"batch_size": 50, "retry_delays_ms": []int{}})
	campaign := r.Launch(nil)
	require.Equal(t, counts{"accepted": 99, "failed": 1}, r.Await(campaign, "finished"))
	require.Equal(t, r.audience[37], r.Messages(campaign, "failed")[0]["phone"])
	require.Len(t, r.gateway.Taken(), 99)
}

func TestALookupSettlesDroppedCalls(t *testing.T) {
	r := newRig(t, 10)
	r.verdicts(map[int]gatewaytest.Verdict{2: gatewaytest.Mute, 7: gatewaytest.Lose}, true)
	r.Channel(r.gateway, object{"lookup": true, "timeout_ms": 4000})
	campaign := r.Launch(nil)
	require.Equal(t, counts{"accepted": 10}, r.Await(campaign, "finished"))
	require.ElementsMatch(t, r.audience, r.gateway.Recipients())
	require.Equal(t, []any{"absent", "accepted"}, r.outcomes(r.Messages(campaign, "")[7]))
}

func TestOnlyWhatWasNotTakenFailsOver(t *testing.T) {
	r := newRig(t, 20)
	second := gatewaytest.Start(t)
	r.verdicts(map[int]gatewaytest.Verdict{2: gatewaytest.Mute, 10: gatewaytest.Throttle}, false)
	r.Channel(second, object{"priority": 2})
	r.Channel(r.gateway, object{"priority": 1, "max_in_flight": 1})
	campaign := r.Launch(nil)
	require.Equal(t, counts{"accepted": 19, "unknown": 1}, r.Await(campaign, "finished"))
	require.ElementsMatch(t, r.audience, append(r.gateway.Recipients(), second.Recipients()...))
	require.Equal(t, r.audience[:10], r.gateway.Recipients()[:10], "a channel that is only busy does not spill")

	unknown := "POST /messages/" + r.Messages(campaign, "unknown")[0]["id"].(string) + "/resend"
	r.Refused(http.StatusConflict, "may_have_arrived", unknown, nil)
	r.gateway.Open()
	r.Call(unknown+"?include_unknown=true", nil)
	r.AwaitCounts(campaign, counts{"accepted": 20})
}

func TestAReceiptBeforeTheAnswerAndAgainAfter(t *testing.T) {
	r := newRig(t, 2)
	r.gateway.StallAfter(0)
	channel := r.Channel(r.gateway, nil)
	campaign := r.Launch(nil)
	apptest.Until(t, "both are taken", func() bool { return r.gateway.Stalled() == 2 })
	post := func(url, id, status string) int {
		return apptest.Exchange(t, http.MethodPost, url, object{"receipts": []object{{"id": id, "status": status, "code": "C"}}}).Status
	}
	url, early, late := channel["callback_url"].(string), r.gateway.Taken()[0].ID, r.gateway.Taken()[1].ID
	require.Equal(t, http.StatusOK, post(url, early, "delivered"))
	r.gateway.Open()
	require.Equal(t, counts{"delivered": 1, "accepted": 1}, r.Await(campaign, "finished"))

	stranger := r.node.Shop().Channel(r.gateway, nil)["callback_url"].(string)
	require.Equal(t, http.StatusOK, post(stranger, late, "delivered"), "kept as unmatched")
	require.Equal(t, http.StatusNotFound, post(url+"0", late, "delivered"))
	require.Equal(t, http.StatusUnprocessableEntity, post(url, late, "arrived"))
	for _, id := range []string{early, late, "never-sent"} {
		require.Equal(t, http.StatusOK, post(url, id, "undelivered"))
	}
	require.Equal(t, counts{"delivered": 1, "undelivered": 1}, r.Await(campaign, "finished"))
	require.EqualValues(t, 1, r.Call("GET "+campaign, nil)["billed_parts"])
	unmatched := r.Items("/channels/" + channel["id"].(string) + "/unmatched-receipts")
	require.Len(t, unmatched, 1)
	require.Equal(t, "never-sent", unmatched[0]["message_id"])
}

func TestTwoNodesClaimEachMessageOnce(t *testing.T) {
	r := newRig(t, 600)
	config := r.node.Config
	config.Listen = "127.0.0.1:0"
	apptest.StartWith(t, config)
	r.Channel(r.gateway, object{"max_in_flight": 8})
	require.Equal(t, counts{"accepted": 600}, r.Await(r.Launch(nil), "finished"))
	require.ElementsMatch(t, r.audience, r.gateway.Recipients())
}

func TestASlowChannelHoldsUpNobodyElse(t *testing.T) {
	r := newRig(t, 10)
	r.stall(2, nil)
	other := r.node.Shop().Unlimited()
	other.AddCustomers(10)
	other.Channel(gatewaytest.Start(t), nil)
	require.Equal(t, counts{"accepted": 10}, other.Await(other.Launch(nil), "finished"))
}

func TestSendingGoesOnDuringALargeImport(t *testing.T) {
	r := newRig(t, 20)
	campaign := r.stall(2, nil)
	file := []byte("phone\n")
	for i := range 1_000_000 {
		file = fmt.Appendf(file, "138%08d\n", i)
	}
	job := "GET /imports/" + r.Call("POST /imports?kind=customers", file)["id"].(string)
	r.gateway.Open()
	r.Call("POST /segments/preview", object{"rule": "n >= 0"})
	require.Equal(t, counts{"accepted": 20}, r.Await(campaign, "finished"))
	require.Equal(t, "running", r.Call(job, nil)["state"], "the campaign did not wait for the import")
}

func TestTheSandboxIsLabelledAndNeverMixesWithRealSending(t *testing.T) {
	r := newRig(t, 3)
	r.Call("PATCH /settings", object{"marketing_caps": []object{{"count": 1, "hours": 24}}})
	sandbox := r.Call("POST /channels", object{"name": "try", "kind": "sandbox", "config": object{}, "priority": -1})
	rehearsal := r.Launch(nil)
	require.Equal(t, counts{"accepted": 3}, r.Await(rehearsal, "finished"))
	for _, labelled := range []object{sandbox, r.Call("GET "+rehearsal, nil), r.Messages(rehearsal, "")[0]} {
		require.Equal(t, true, labelled["sandbox"])
	}
	require.EqualValues(t, 0, r.Call("GET "+rehearsal, nil)["billed_parts"])

	gateway := r.Channel(r.gateway, nil)
	r.Refused(http.StatusUnprocessableEntity, "sandbox_mixed", "PATCH "+r.Draft(nil), object{"channel_ids": []any{sandbox["id"], gateway["id"]}})
	r.Await(r.Launch(object{"channel_ids": []any{sandbox["id"]}}), "finished")
	require.Empty(t, r.gateway.Taken())
	r.Await(r.Launch(nil), "finished")
	require.ElementsMatch(t, r.audience, r.gateway.Recipients(), "the rehearsals used no slot of the cap")
}
