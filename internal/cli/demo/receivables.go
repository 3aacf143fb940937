package demo

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli/client"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
)

var (
	sampleStaff = []client.Object{
		{"code": "M01", "name": "周经理"},
		{"code": "F01", "name": "吴会计", "role": "finance"},
		{"code": "S01", "name": "小林", "supervisor_code": "M01"},
		{"code": "S02", "name": "小何", "supervisor_code": "M01"},
	}

	// Each debtor usually pays about daysLate days late, and has not paid its last few invoices.
	sampleDebtors = []struct {
		name, owner      string
		daysLate, unpaid int
	}{
		{"西湖湾酒店", "S01", 12, 3},
		{"云栖会所", "S01", 0, 2},
		{"半山书店", "S01", 4, 1},
		{"东方礼品公司", "S02", 25, 5},
		{"竹里茶馆", "S02", 2, 2},
	}
)

// sampleInvoices is a year of the shop's wholesale, a month apart and due in 30 days.
func sampleInvoices(today date.Day) []byte {
	random := seededRandom(4)
	file := []byte("单据编号,客户名称,业务员,开票日期,到期日,应收金额,结清日期\n")
	for i, debtor := range sampleDebtors {
		for monthsAgo := range 12 {
			invoiced, settled := today.Plus(-30*monthsAgo-1-random.IntN(20)), ""
			due := invoiced.Plus(30)
			if monthsAgo >= debtor.unpaid {
				settled = min(due.Plus(debtor.daysLate-2+random.IntN(5)), today).String()
			}
			file = fmt.Appendf(file, "YS%d%02d,%s,%s,%s,%s,%d.00,%s\n",
				i+1, 12-monthsAgo, debtor.name, debtor.owner, invoiced, due, 100*(8+random.IntN(150)), settled)
		}
	}
	return file
}

func (t *tour) showDigest(ctx context.Context) error {
	for _, person := range sampleStaff {
		if err := t.api.Do(ctx, "POST /staff", person); err != nil {
			return err
		}
	}
	options := url.Values{"kind": {"receivables"}, "wait": {"true"}, "filename": {"应收明细.csv"}}
	if _, err := t.api.StartImport(ctx, options, bytes.NewReader(sampleInvoices(date.In(time.Now(), t.shop.Timezone)))); err != nil {
		return err
	}
	chat, err := t.api.Create(ctx, "/channels", client.Object{"name": "销售群（模拟）", "kind": app.DemoChat})
	if err != nil {
		return err
	}
	if err := t.api.Do(ctx, "PATCH /receivables/policy", client.Object{"channel_ids": []string{chat}}); err != nil {
		return err
	}
	if err := t.api.Do(ctx, "POST /receivables/scans?wait=true", nil); err != nil {
		return err
	}
	digests, err := client.All[struct{ ID string }](ctx, t.api, "/receivables/digests")
	if err != nil {
		return err
	}
	first, err := client.Call[struct{ Text string }](ctx, t.api, "GET /receivables/digests/"+digests[len(digests)-1].ID+"/text", nil)
	if err != nil {
		return err
	}
	t.out.Heading("It also sells on credit. A scan of its invoices made %s, such as this", t.out.Count(int64(len(digests)), "digest", "digests"))
	for line := range strings.SplitSeq(first.Text, "\n") {
		t.out.Line("  %s", line)
	}
	return nil
}
