package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli/client"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

const (
	demoMerchant = "鸿雁茶铺"
	demoOwner    = "陈掌柜"
	demoRule     = `城市 in ["上海", "杭州"] && 积分 >= 500`
	demoText     = "${name}您好，${城市}店新茶到了，您的${积分}积分本周可双倍抵扣"
	demoOptOuts  = 30
	demoTexts    = 3
)

// tour is what the demo does and says. Past making the merchant and its history, it uses only the public API.
type tour struct {
	cmd            *cobra.Command
	out            *console
	server, folder string
	days           int

	shop          merchant.Merchant
	api           *client.Client
	key, campaign string
}

func (t *tour) give(node *app.Node, clock *demoClock) (err error) {
	ctx := t.cmd.Context()
	clock.set(time.Now().Add(-time.Duration(t.days) * 24 * time.Hour))
	defer clock.catchUp()
	t.shop, t.key, err = node.Customer.Merchants.Add(ctx,
		merchant.Application{Name: demoMerchant, Timezone: "Asia/Shanghai", Region: "CN", Currency: "CNY"})
	if err != nil {
		return err
	}
	if t.api, err = client.New(t.server, t.key); err != nil {
		return err
	}
	defer t.api.Close()
	t.out.say("Hongyan %s: a tea shop, %s, writes to its made-up customers.", app.Version(), demoMerchant)
	past := history{node: node, api: t.api, shop: t.shop, clock: clock, random: sameEveryRun(3)}
	if err := past.live(ctx, t.days); err != nil {
		return interruptedOr(ctx, err)
	}
	t.out.say("It has %s of history, whose receipts are made up too.", t.out.count(int64(t.days), "day", "days"))
	file, err := t.setUpShop(ctx)
	if err != nil {
		return err
	}
	campaign, err := newSending(t.cmd, t.api, order{
		title: "沪杭新茶到店（演练）", file: file, rule: demoRule, text: demoText, kind: "marketing", sandbox: true, importing: true, confirmed: true,
	}).run(ctx)
	if err != nil {
		return err
	}
	t.campaign = campaign.ID
	if err := t.showTexts(ctx); err != nil {
		return err
	}
	return t.showDigest(ctx)
}

// setUpShop returns the path of its customer file.
func (t *tour) setUpShop(ctx context.Context) (string, error) {
	if err := t.api.Do(ctx, "PATCH /settings", client.Object{"send_window": nil}); err != nil {
		return "", err
	}
	customers := sampleCustomers()
	for _, customer := range customers[len(customers)-demoOptOuts:] {
		if err := t.api.Do(ctx, "POST /blacklist", client.Object{"phone": customer.phone, "reason": "退订"}); err != nil {
			return "", err
		}
	}
	t.out.say("%d of its new customers have opted out. The send window is off, so that this works at any hour.", demoOptOuts)
	file := filepath.Join(t.folder, "customers.csv")
	return file, os.WriteFile(file, sampleFile(customers), 0o600)
}

func (t *tour) showTexts(ctx context.Context) error {
	accepted, err := client.Call[client.Page[client.Message]](ctx, t.api,
		fmt.Sprintf("GET /messages?campaign_id=%s&state=accepted&limit=%d", t.campaign, demoTexts), nil)
	if err != nil {
		return err
	}
	t.out.heading("From the message log")
	for _, message := range accepted.Items {
		t.out.say("  %s  %s", message.Phone, message.Text)
	}
	return nil
}

func (t *tour) invite(logFile string) {
	t.out.heading("Serving at %s until Ctrl-C. In another terminal, try:", t.server)
	t.out.say("  export HONGYAN_API_KEY=%s", t.key)
	t.out.say("  %s %s", curl, t.api.URL("/campaigns/"+t.campaign))
	t.out.say("  %s '%s'", curl, t.api.URL("/messages?state=suppressed&limit=3"))
	t.out.say(`  %s %s \`, curl, t.api.URL("/segments/preview"))
	t.out.say(`    -H 'Content-Type: application/json' -d '{"rule": "days_since(最近购买) > 90"}'`)
	t.out.say("")
	t.out.say("Every route is in %s/api/openapi.json, and the log is %s.", t.server, logFile)
}

func (t *tour) offerConsole(node *app.Node) error {
	if !app.HasConsole() {
		t.out.heading("This binary has no console. To build one that has, run `make build` with Node 20.19 or later.")
		return nil
	}
	link, err := node.Customer.Accounts.SignInLink(context.WithoutCancel(t.cmd.Context()), t.shop.ID, "demo", demoOwner)
	if err != nil {
		return err
	}
	t.out.heading("Open the console as the shop's owner:")
	t.out.say("  %s", link)
	return nil
}
