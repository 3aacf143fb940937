package app

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// How many windows of each span a node remembers. One with a single take needs about 250 bytes.
const requestWindows, numberWindows = 50_000, 200_000

func (n *Node) flowControl() *flow.Control {
	return flow.New(flow.Deps{
		Settings: func() flow.Settings { return n.settings.Settings().Flow }, Log: n.Log,
		Digest:   n.keys.Digest,                                                     // Only the delivery service, which has the keys, counts by number.
		Requests: n.limiter(time.Now, requestWindows, n.config.HostedServices()...), // Requests come in real time, even while the demo makes up its past.
		Numbers:  n.limiter(n.now, numberWindows, "delivery"),
	})
}
