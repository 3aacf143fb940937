package chase_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnOldDebtStartsAtTheFirstRungAndEscalatesOnceForEach(t *testing.T) {
	o := newFixture(t)
	o.invoice("A", object{"due_date": o.in(-400)})
	reminder := "digest amy A"
	for _, step := range []struct {
		day  int
		made []string
	}{
		{-300, []string{reminder}}, // A look back by hand hurries nothing along.
		{0, []string{reminder}},
		{6, []string{reminder}},
		{7, []string{reminder, "escalation boss A"}},
		{7, nil},
		{29, []string{reminder}},
		{30, []string{reminder, "escalation law A"}},
		{90, []string{reminder}},
	} {
		require.Equal(t, step.made, o.scan(step.day), step.day)
	}
	o.posted(9)
	types := map[string]int{}
	for _, event := range o.hook.Events() {
		types[event.Type]++
	}
	require.Equal(t, map[string]int{"receivables.digest": 7, "receivables.escalation": 2}, types)
}

func TestAPromiseSilencesAnItemUntilItsDate(t *testing.T) {
	o := newFixture(t)
	promised := o.invoice("A", nil)
	o.invoice("B", nil)
	o.scan(0)
	act := "POST " + promised + "/actions"
	o.Refused(http.StatusUnprocessableEntity, "invalid_promise", act, object{"action": "promise"})
	o.Refused(http.StatusUnprocessableEntity, "invalid_promise", act, object{"action": "promise", "date": o.in(91)})
	o.Refused(http.StatusUnprocessableEntity, "note_required", act, object{"action": "note", "note": " "})
	o.Call(act, object{"action": "promise", "date": o.in(8)})
	o.Call(act, object{"action": "note", "note": "Called again"})

	require.Equal(t, []string{"digest amy B", "escalation boss B"}, o.scan(8))
	require.Equal(t, []string{"digest amy A B"}, o.scan(9))
	require.Contains(t, o.text(o.await("sent"))["text"], "promised for "+o.in(8))
	require.Equal(t, []string{"digest amy A B", "escalation boss A"}, o.scan(15))

	var timeline []string
	for _, entry := range o.Items(promised + "/timeline") {
		timeline = append(timeline, fmt.Sprint(entry["type"]))
	}
	require.ElementsMatch(t, strings.Fields("due digest promise note digest digest escalation"), timeline)
}

func TestStaleDataNotifiesFinanceAndHoldsEscalations(t *testing.T) {
	o := newFixture(t)
	o.policy(object{"stale_after_days": 3})
	o.invoice("A", nil)
	require.Equal(t, []string{"digest amy A"}, o.scan(0))
	require.Equal(t, []string{"digest amy A", "stale fin"}, o.scan(10))
	require.Empty(t, o.scan(10))
	require.Contains(t, o.text(o.await("sent"))["text"], fmt.Sprintf("Data as of %s, 10 days old.", o.in(0)))

	o.policy(object{"stale_after_days": 10})
	require.Equal(t, []string{"escalation boss A"}, o.scan(10))
}

func TestStaleDataRaisesAnAlert(t *testing.T) {
	o := newFixture(t)
	o.Call("POST /imports?kind=receivables&wait=true&as_of="+o.in(-5), []byte("number,customer,amount,due_date\nA,Acme,5,2024-01-01\n"))
	o.policy(object{"stale_after_days": 3, "scans_enabled": true})
	o.node.AwaitAlert(o.Shop, "/alerts", "last brought up to "+o.in(-5))
}

func TestAPaymentOnTheDayOfAnEscalationRestartsTheLadder(t *testing.T) {
	o := newFixture(t)
	invoice := o.invoice("A", object{"due_date": o.in(-40)})
	o.scan(-8)
	require.Contains(t, o.scan(-1), "escalation boss A")
	o.Call("POST "+invoice+"/payments", object{"amount": "400", "date": o.in(-1)})
	require.Equal(t, []string{"digest amy A", "escalation boss A"}, o.scan(30))
}
