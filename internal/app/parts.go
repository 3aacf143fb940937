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
	partPatience = 5 * time.Second
)

var partDown = alert.Say("%s does not answer from %s. The platform goes on as far as it can without it.", "%s 在 %s 上无法连接，平台正在尽可能降级运行。")

// part is a networked back end.
type part interface {
	Ping(context.Context) error
	Close() error
}

// attach opens the part that a flag names, which must answer now. Its errors must hold no secret.
func attach[P part](ctx context.Context, n *Node, flag string, open func() (P, error)) (P, error) {
	opened, err := open()
	if err == nil {
		n.parts[flag] = opened
	}
	issues, err := examine(ctx, opened, err)
	return opened, n.warnings.heed(flag, issues, err)
}

func (n *Node) partConditions(host string) alert.Watch {
	return func(ctx context.Context) (conditions []alert.Condition, _ error) {
		for _, flag := range slices.Sorted(maps.Keys(n.parts)) {
			ctx, cancel := context.WithTimeout(ctx, pingTimeout)
			if flag != nacosFlag && n.parts[flag].Ping(ctx) != nil { // The registry has an alert of its own.
				conditions = append(conditions, alert.Condition{
					Kind: alert.BackEndDown, Subject: flag + " " + host, Severity: alert.Critical, Patience: partPatience, Text: partDown.New("--"+flag, host),
				})
			}
			cancel()
		}
		return conditions, nil
	}
}

func (n *Node) closeParts() (err error) {
	for _, opened := range n.parts {
		err = errors.Join(err, opened.Close())
	}
	return err
}
