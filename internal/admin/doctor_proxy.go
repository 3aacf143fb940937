package admin

import (
	"cmp"
	"context"
	"os"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/egress"
)

func (d Doctor) checkOutboundProxy(ctx context.Context) {
	const check = "outbound-proxy"
	proxy := d.Config.OutboundProxy
	if proxy == nil {
		if cmp.Or(os.Getenv("HTTPS_PROXY"), os.Getenv("https_proxy")) != "" {
			d.warn(check, "HTTPS_PROXY is set, but channels connect directly", "If they need that proxy, give it as --outbound-proxy.")
		}
		return
	}
	ctx, cancel := context.WithTimeout(ctx, app.ProbeTimeout)
	defer cancel()
	if err := egress.New(d.Config.EgressPolicy()).ReachProxy(ctx); err != nil {
		d.fail(check, err.Error(), "Check its address, and that this machine may connect to it.")
	} else {
		d.pass(check, proxy.Host+" takes connections; testing a channel also tries the login")
	}
}
