//go:build chaos

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

const sentTwice = "sent twice"

// faults has the first example of each kind.
type faults map[string]string

func (f faults) unless(sound bool, kind string, example ...any) {
	if !sound && f[kind] == "" {
		f[kind] = fmt.Sprintln(example...)
	}
}

// audit holds what the API says against the gateway's own record.
func (l *load) audit() faults {
	found, strangers := faults{}, maps.Clone(l.gateway.copies)
	for _, m := range l.senders {
		ledger := m.Items("/messages")
		l.auditRecipients(found, m, ledger)
		auditTotals(found, m, ledger)
		auditAnswers(found, m, ledger)
		for _, message := range ledger {
			delete(strangers, message["phone"].(string))
		}
		l.t.Logf("%s: %d campaigns and %d single messages ended as %v, with %d opt-outs, %d unanswered singles and %d bad items",
			m.name, len(m.audiences), len(m.singles), tally(ledger, nil), len(m.optOuts), len(m.unanswered), m.badItems)
	}
	found.unless(len(strangers) == 0, "sent, and in no ledger", len(strangers))
	l.auditDigests(found)
	report, err := l.server.command("doctor").CombinedOutput()
	found.unless(err == nil, "the doctor finds fault", string(report))
	return found
}

func (l *load) auditRecipients(found faults, m *sender, ledger []object) {
	meant := slices.AppendSeq(slices.Concat(slices.Collect(maps.Values(m.audiences))...), maps.Keys(m.singles))
	listed := xslices.Map(ledger, func(message object) string { return message["phone"].(string) })
	for _, to := range m.unanswered { // Each may have one row, or none.
		if slices.Contains(listed, to) {
			meant = append(meant, to)
		}
	}
	slices.Sort(meant)
	slices.Sort(listed)
	found.unless(slices.Equal(meant, listed), "not one row for each recipient", m.name, len(listed), "rows for", len(meant))
	for _, message := range ledger {
		copies, state := l.gateway.copies[message["phone"].(string)], message["state"]
		found.unless(copies <= 1, sentTwice, message)
		switch receipt := l.gateway.verdicts[message["id"].(string)]; {
		case copies == 0 && m.hasLookup:
			found.unless(false, "missed, though there is a lookup", message)
		case copies == 0:
			found.unless(state == "unknown", "missed, and not shown as unknown", message)
		case receipt != "":
			found.unless(state == receipt, "a confirmed receipt is lost", receipt, message)
		default:
			found.unless(state == "accepted" || state == "unknown" && !m.hasLookup, "sent, and shown otherwise", message)
		}
	}
}

// auditAnswers holds what the callers of the bursts were told against what is stored.
func auditAnswers(found faults, m *sender, ledger []object) {
	maps.Copy(found, m.faults)
	stored := map[any]any{}
	for _, message := range ledger {
		stored[message["phone"]] = message["id"]
	}
	for to, id := range m.singles {
		found.unless(stored[to] == id, "an acknowledged message is lost", id, stored[to])
	}
	for _, list := range []string{"/replies", "/blacklist"} {
		entries := map[any]int{}
		for _, entry := range m.Items(list) {
			entries[entry["phone"]]++
		}
		for from := range m.optOuts {
			found.unless(entries[from] == 1, "an acknowledged opt-out is not stored once", from, "has", entries[from], "in", list)
		}
	}
}

// tally counts the messages of a campaign by state, or all for nil.
func tally(ledger []object, campaign any) counts {
	all := counts{}
	for _, message := range ledger {
		if campaign == nil || message["campaign_id"] == campaign {
			all[message["state"].(string)]++
		}
	}
	return all
}

func auditTotals(found faults, m *sender, ledger []object) {
	for campaign := range m.audiences {
		state, shown := m.Progress(campaign)
		rows := tally(ledger, strings.TrimPrefix(campaign, "/campaigns/"))
		found.unless(state == "finished" && maps.Equal(shown, rows), "a campaign's counts are not its rows", campaign, state, shown, rows)
	}
	customers := m.Call("POST /segments/preview", object{"rule": "true"})["count"]
	found.unless(customers == float64(len(m.audiences)*roundSize), "customers are lost or doubled", m.name, customers)

	all, wallet := tally(ledger, nil), m.Call("GET /wallet", nil)
	spent, reserved := price*(all["accepted"]+all["delivered"]), price*all["unknown"]
	found.unless(wallet["spent"] == yuan(spent) && wallet["reserved"] == yuan(reserved) && wallet["balance"] == yuan(toppedUp-spent-reserved),
		"a wallet does not add up", wallet, all)
}

func (l *load) auditDigests(found faults) {
	for deadline := time.Now().Add(time.Minute); len(l.digests.Events()) < owners*len(l.scanned) && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	listed := map[string]int{}
	for _, event := range l.digests.Events() {
		var digest struct {
			Date  string `json:"business_date"`
			Items []struct{ Number string }
		}
		require.NoError(l.t, json.Unmarshal(event.Data, &digest))
		for _, item := range digest.Items {
			if event.Type == "receivables.digest" {
				listed[digest.Date+" "+item.Number]++
			}
		}
	}
	for _, date := range l.scanned {
		for i := range debts {
			key := fmt.Sprint(date, " A-", i)
			found.unless(listed[key] == 1, "a receivable is not in one digest a day", key, "is in", listed[key])
		}
	}
	l.t.Logf("%d scans made %d digests", len(l.scanned), len(l.digests.Events()))
}
