package app

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service"
)

// A restore takes a service's data back in time, so cached values and signed links from before it must stop working. Each
// service that has either keeps an epoch in its own database. The epoch is part of its cache keys and its links' signing
// key, and a restore begins a new one.

func hasEpoch(d service.Definition) bool { return d.Cached || d.SignsLinks }

func (n *Node) readEpochs(ctx context.Context) error {
	n.epochs = map[string]string{}
	for _, d := range n.hostedDefinitions() {
		if !hasEpoch(d) {
			continue
		}
		epoch, err := db.Epoch(ctx, n.databases[d.Name()], d.Name())
		if err != nil {
			return err
		}
		n.epochs[d.Name()] = epoch
	}
	return nil
}

// BeginEpochs makes the nodes that start later ignore all that was cached, and refuse all links that were signed, so far.
func (n *Node) BeginEpochs(ctx context.Context) error {
	var failures error
	for name := range n.epochs {
		failures = errors.Join(failures, db.BeginEpoch(ctx, n.databases[name], name))
	}
	return failures
}

// linkSigner signs links that are valid until the service is next restored. The service must declare SignsLinks.
func (n *Node) linkSigner(service, purpose string) *token.Signer {
	if epoch := n.epochs[service]; epoch != db.FirstEpoch {
		purpose += " " + epoch
	}
	return token.NewSigner(n.secret, purpose)
}
