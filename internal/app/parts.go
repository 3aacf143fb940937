package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
)

const (
	pingTimeout = 3 * time.Second
	// A part that is back by then, as after a failover, is not worth waking anybody for.
	backendAlertDelay = 5 * time.Second
)

var backendDownText = alert.Say("%s does not answer from %s. The platform goes on as far as it can without it.", "%s 在 %s 上无法连接，平台正在尽可能降级运行。")

// Backend is a networked back end.
type Backend interface {
	Ping(context.Context) error
	Close() error
}

// openBackend opens the part that a flag names, which must answer now. Its errors must hold no secret.
func openBackend[P Backend](ctx context.Context, n *Node, flag string, open func() (P, error)) (P, error) {
	opened, err := open()
	if err == nil {
		n.backends[flag] = opened
	}
	issues, err := diagnose(ctx, opened, err)
	return opened, n.warnings.add(flag, issues, err)
}

func (n *Node) backendWatch(host string) alert.Watch {
	return func(ctx context.Context) (conditions []alert.Condition, _ error) {
		for _, flag := range slices.Sorted(maps.Keys(n.backends)) {
			ctx, cancel := context.WithTimeout(ctx, pingTimeout)
			if flag != nacosFlag && n.backends[flag].Ping(ctx) != nil { // The registry has an alert of its own.
				conditions = append(conditions, alert.Condition{
					Kind: alert.BackEndDown, Subject: flag + " " + host, Severity: alert.Critical, Patience: backendAlertDelay, Text: backendDownText.New("--"+flag, host),
				})
			}
			cancel()
		}
		return conditions, nil
	}
}

func (n *Node) closeBackends() (err error) {
	for _, opened := range n.backends {
		err = errors.Join(err, opened.Close())
	}
	return err
}
