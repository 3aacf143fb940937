package app

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
)

// The services that sign links to what a backup brings back. Exports are in no backup, so their links end by themselves.
var linkingServices = []string{"receivable", "ops"}

func (n *Node) readLinkEras(ctx context.Context) (err error) {
	n.epochs = map[string]string{}
	for _, service := range linkingServices {
		if n.config.Hosts(service) && err == nil {
			n.epochs[service], err = db.Era(ctx, n.databases[service], service)
		}
	}
	return err
}

// linkSigner signs links that last until a service's next restore.
func (n *Node) linkSigner(service, purpose string) *token.Mint {
	if era := n.epochs[service]; era != db.FirstEra {
		purpose += " " + era
	}
	return token.NewMint(n.secret, purpose)
}

// endLinks has the nodes that start later refuse every link that was signed before.
func (n *Node) endLinks(ctx context.Context) (err error) {
	for _, service := range linkingServices {
		err = errors.Join(err, db.BeginEra(ctx, n.databases[service], service))
	}
	return err
}

// grantStands is an access.Stands that may be handed out before the services are linked.
func (n *Node) grantStands(ctx context.Context, g access.Grant) (bool, error) {
	return n.calls.customer.Stands(ctx, g)
}
