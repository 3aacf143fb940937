package statistics

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Statistics is what became of the messages of some days.
type Statistics struct {
	From      string         `json:"from" format:"date"`
	To        string         `json:"to" format:"date"`
	By        string         `json:"by" enum:"day,hour"`
	Timezone  string         `json:"timezone"`
	Totals    TotalFigures   `json:"totals"`
	Series    []TimedFigures `json:"series" nullable:"false" doc:"Every day or hour of the range, in order."`
	Failures  []FailureCount `json:"failures" nullable:"false" doc:"The 100 largest, largest first."`
	Channels  []NamedFigures `json:"channels" nullable:"false" doc:"The busiest first. A message counts for the channel that it last went to."`
	Campaigns []NamedFigures `json:"campaigns" nullable:"false" doc:"The newest 20, with only their messages in the range."`
	// Merchants is sorted with the busiest first.
	Merchants []NamedFigures `json:"-"`
}

// Figures sums up some messages.
type Figures struct {
	Counts         messaging.Counts `json:"counts"`
	BilledParts    int64            `json:"billed_parts" doc:"The parts of the accepted and delivered messages, without a sandbox's."`
	AcceptanceRate *float64         `json:"acceptance_rate" doc:"From 0 to 1: accepted, delivered and undelivered, over those plus failed and unknown. Null if there are none."`
	DeliveryRate   *float64         `json:"delivery_rate" doc:"From 0 to 1: delivered, over delivered plus undelivered. Null until a receipt has come."`
}

// TotalFigures sums up all the messages and replies of a time.
type TotalFigures struct {
	Figures
	OptOuts int64 `json:"opt_outs" doc:"The numbers that a reply put on the blacklist."`
}

// TimedFigures is one day or hour.
type TimedFigures struct {
	At time.Time `json:"at" doc:"When it begins, in the zone of the range."`
	TotalFigures
}

// NamedFigures is one channel, campaign or merchant.
type NamedFigures struct {
	ID   ident.ID `json:"id"`
	Name string   `json:"name"`
	Figures
	Merchant ident.Merchant `json:"-"`
}

// FailureCount is the messages that did not arrive, or may not have, for one cause.
type FailureCount struct {
	State    string           `json:"state" enum:"failed,undelivered,unknown,suppressed"`
	Reason   messaging.Reason `json:"reason" doc:"Empty for the undelivered."`
	Code     string           `json:"code" doc:"The provider's own word, for the failed and the undelivered."`
	Messages int64            `json:"messages"`
}

func (f *Figures) add(total *store.HourlyTotal) {
	f.Counts.Add(total.State, total.Messages)
	if !total.Sandbox && total.Billed() {
		f.BilledParts += total.Parts
	}
}

// computeRates sets the rates. Call it once everything is added.
func (f *Figures) computeRates() {
	c := f.Counts
	taken := c.Accepted + c.Delivered + c.Undelivered
	f.AcceptanceRate = share(taken, taken+c.Failed+c.Unknown)
	f.DeliveryRate = share(c.Delivered, c.Delivered+c.Undelivered)
}

func share(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
