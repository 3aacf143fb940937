package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli/client"
	"github.com/hongyan-sms/hongyan/internal/cli/console"
	"github.com/hongyan-sms/hongyan/internal/cli/send"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

const (
	shopName     = "鸿雁茶铺"
	ownerName    = "陈掌柜"
	campaignRule = `城市 in ["上海", "杭州"] && 积分 >= 500`
	campaignText = "${name}您好，${城市}店新茶到了，您的${积分}积分本周可双倍抵扣"
	optOutCount  = 30
	textsShown   = 3
)

// tour is the steps that the demo takes and prints. Apart from making the merchant and its history, it uses only the public API.
type tour struct {
	cmd            *cobra.Command
	out            *console.Console
	server, folder string
	days           int

	shop          merchant.Merchant
	api           *client.Client
	key, campaign string
}

func (t *tour) run(node *app.Node, clock *pastClock) (err error) {
	ctx := t.cmd.Context()
	clock.set(time.Now().Add(-time.Duration(t.days) * 24 * time.Hour))
	defer clock.reset()
	t.shop, t.key, err = node.Customer.Merchants.Add(ctx,
		merchant.Application{Name: shopName, Timezone: "Asia/Shanghai", Region: "CN", Currency: "CNY"})
	if err != nil {
		return err
	}
	t.api, err = client.New(t.server, t.key)
	if err != nil {
		return err
	}
	defer t.api.Close()
	t.out.Line("Hongyan %s: a tea shop, %s, writes to its made-up customers.", app.Version(), shopName)
	past := history{node: node, api: t.api, shop: t.shop, clock: clock, random: seededRandom(3)}
	if err := past.generate(ctx, t.days); err != nil {
		return send.InterruptedOr(ctx, err)
	}
	t.out.Line("It has %s of history, whose receipts are made up too.", t.out.Count(int64(t.days), "day", "days"))
	file, err := t.setUpShop(ctx)
	if err != nil {
		return err
	}
	campaign, err := send.Run(t.cmd, t.api, send.Options{
		Title: "沪杭新茶到店（演练）", File: file, Rule: campaignRule, Text: campaignText, Kind: "marketing", Sandbox: true, AlwaysImport: true, Confirmed: true,
	})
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
	for _, customer := range customers[len(customers)-optOutCount:] {
		if err := t.api.Do(ctx, "POST /blacklist", client.Object{"phone": customer.phone, "reason": "退订"}); err != nil {
			return "", err
		}
	}
	t.out.Line("%d of its new customers have opted out. The send window is off, so that this works at any hour.", optOutCount)
	file := filepath.Join(t.folder, "customers.csv")
	return file, os.WriteFile(file, sampleFile(customers), 0o600)
}

func (t *tour) showTexts(ctx context.Context) error {
	accepted, err := client.Call[client.Page[client.Message]](ctx, t.api,
		fmt.Sprintf("GET /messages?campaign_id=%s&state=accepted&limit=%d", t.campaign, textsShown), nil)
	if err != nil {
		return err
	}
	t.out.Heading("From the message log")
	for _, message := range accepted.Items {
		t.out.Line("  %s  %s", message.Phone, message.Text)
	}
	return nil
}

func (t *tour) printNextSteps(logFile string) {
	t.out.Heading("Serving at %s until Ctrl-C. In another terminal, try:", t.server)
	t.out.Line("  export HONGYAN_API_KEY=%s", t.key)
	t.out.Line("  %s %s", client.Curl, t.api.URL("/campaigns/"+t.campaign))
	t.out.Line("  %s '%s'", client.Curl, t.api.URL("/messages?state=suppressed&limit=3"))
	t.out.Line(`  %s %s \`, client.Curl, t.api.URL("/segments/preview"))
	t.out.Line(`    -H 'Content-Type: application/json' -d '{"rule": "days_since(最近购买) > 90"}'`)
	t.out.Line("")
	t.out.Line("Every route is in %s/api/openapi.json, and the log is %s.", t.server, logFile)
}

func (t *tour) offerConsole(node *app.Node) error {
	if !app.HasConsole() {
		t.out.Heading("This binary has no console. To build one that has, run `make build` with Node 20.19 or later.")
		return nil
	}
	link, err := node.Customer.Accounts.SignInLink(context.WithoutCancel(t.cmd.Context()), t.shop.ID, "demo", ownerName)
	if err != nil {
		return err
	}
	t.out.Heading("Open the console as the shop's owner:")
	t.out.Line("  %s", link)
	return nil
}
