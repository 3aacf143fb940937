//go:build cluster || chaos

package e2e

import (
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// onPricedChannel gives a merchant money, and a notice that is approved on a new channel of the platform's.
func onPricedChannel(admin, shop *apptest.Shop, topUp string, fields object) (template, callbackURL string) {
	fields["name"], fields["kind"] = "shared", "http"
	made := admin.Call("POST /admin/channels", fields)
	channel := "/channels/" + made["id"].(string)
	admin.Call("PUT /admin"+channel+"/grants/"+shop.ID.String(), nil)
	admin.Call("POST /admin/merchants/"+shop.ID.String()+"/top-ups", object{"amount": topUp, "reference": "1"})
	template = shop.Template("notice", "您好")
	shop.Call("PUT /templates/"+template+channel, nil)
	admin.Call("POST /admin/reviews/"+admin.Items("/admin/reviews?state=pending")[0]["id"].(string)+"/approve", object{})
	return template, made["callback_url"].(string)
}
