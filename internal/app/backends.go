package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
)

const (
	// PingTimeout is how long a back end may take to answer a ping.
	PingTimeout = 3 * time.Second
	// ProbeTimeout bounds one check of a server, so that one that accepts the connection and then hangs holds up no other.
	ProbeTimeout = 10 * time.Second
	// A back end that returns within backendAlertDelay, as after a failover, raises no alert.
	backendAlertDelay = 5 * time.Second
)

var backendDownText = alert.DefineText("%s does not answer from %s. The platform goes on as far as it can without it.", "%s 在 %s 上无法连接，平台正在尽可能降级运行。")

// Backend is the client of a server that the node uses, such as MySQL or Redis.
type Backend interface {
	Ping(context.Context) error
	Close() error
}

// diagnoser is a Backend whose server can answer, and still be unfit for use.
type diagnoser interface {
	Diagnose(context.Context) ([]diagnostic.Issue, error)
}

// openBackend connects to the back end that a flag names, which must answer now. Its errors must hold no secret.
func openBackend[B Backend](ctx context.Context, n *Node, flag string, open func() (B, error)) (B, error) {
	backend, err := open()
	var issues []diagnostic.Issue
	if err == nil {
		n.backends[flag] = backend
		issues, err = diagnose(ctx, backend)
	}
	issues, err = appendKnownIssue(issues, err)
	return backend, n.warnings.add(flag, issues, err)
}

// Probe connects to a back end only to make the checks that a start makes. The error is a failure with no known remedy.
func Probe(ctx context.Context, open func(context.Context) (Backend, error)) ([]diagnostic.Issue, error) {
	ctx, cancel := context.WithTimeout(ctx, ProbeTimeout)
	defer cancel()
	backend, err := open(ctx)
	if err != nil {
		return appendKnownIssue(nil, err)
	}
	defer backend.Close()
	return appendKnownIssue(diagnose(ctx, backend))
}

func diagnose(ctx context.Context, backend Backend) ([]diagnostic.Issue, error) {
	if err := backend.Ping(ctx); err != nil {
		return nil, err
	}
	if server, ok := backend.(diagnoser); ok {
		return server.Diagnose(ctx)
	}
	return nil, nil
}

// appendKnownIssue turns err into one more issue, if its remedy is known.
func appendKnownIssue(issues []diagnostic.Issue, err error) ([]diagnostic.Issue, error) {
	if issue, known := diagnostic.FromError(err); known {
		return append(issues, issue), nil
	}
	return issues, err
}

// Warnings has the issues that did not stop a start, by the flag that names their server.
type Warnings map[string][]diagnostic.Issue

// add keeps the issues that are warnings. It returns an error made of failure and the other issues, if there are any.
func (w Warnings) add(flag string, issues []diagnostic.Issue, failure error) error {
	for _, issue := range issues {
		if issue.Warning {
			w[flag] = append(w[flag], issue)
		} else {
			failure = errors.Join(failure, issue)
		}
	}
	if failure != nil {
		return fmt.Errorf("--%s: %w", flag, failure)
	}
	return nil
}

// logWarnings is called only by a node that serves. A command that is run every minute would keep repeating them.
func (n *Node) logWarnings(ctx context.Context) {
	for _, flag := range slices.Sorted(maps.Keys(n.warnings)) {
		for _, issue := range n.warnings[flag] {
			n.Log.WarnContext(ctx, "a server needs attention", "server", flag, "cause", issue.Cause, "cure", issue.Remedy)
		}
	}
}

// backendWatch reports the back ends that do not answer this node.
func (n *Node) backendWatch(host string) alert.Watch {
	return func(ctx context.Context) ([]alert.Condition, error) {
		var conditions []alert.Condition
		for _, flag := range slices.Sorted(maps.Keys(n.backends)) {
			if flag == nacosFlag { // The registry has an alert of its own.
				continue
			}
			ctx, cancel := context.WithTimeout(ctx, PingTimeout)
			err := n.backends[flag].Ping(ctx)
			cancel()
			if err != nil {
				conditions = append(conditions, alert.Condition{
					Kind: alert.BackEndDown, Subject: flag + " " + host, Severity: alert.Critical,
					RaiseAfter: backendAlertDelay, Text: backendDownText.New("--"+flag, host),
				})
			}
		}
		return conditions, nil
	}
}
