package app

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

const longestScrub = time.Hour

// The services whose databases hold something of a customer.
var scrubbedServices = []string{"customer", "campaign", "delivery", "ops"}

// purgeCalls is what the end of an erasure asks of the services.
type purgeCalls struct {
	campaigns func(context.Context, ident.Merchant, []phone.Number, ident.ID) (bool, error)
	arrears   func(context.Context, ident.Merchant, ident.ID) (message.Arrears, error)
	hasten    func(context.Context, job.Ref) error
	scrubs    []func(context.Context) error
}

func (n *Node) linkPurge() purgeCalls {
	linked := purgeCalls{
		campaigns: linkOne(n, "campaign", "Purge", func(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, before ident.ID) (bool, error) {
			return n.Campaign.Purge(ctx, merchant, numbers, before)
		}),
		arrears: linkOne(n, "delivery", "Arrears", func(ctx context.Context, merchant ident.Merchant, before ident.ID) (message.Arrears, error) {
			return n.Delivery.Messages.ArrearsOf(ctx, merchant, before)
		}),
		hasten: linkOne(n, "schedule", "Hasten", func(ctx context.Context, ref job.Ref) error { return n.Schedule.Hasten(ctx, ref) }),
	}
	for _, service := range scrubbedServices {
		linked.scrubs = append(linked.scrubs, linkOne(n, service, "Scrub", func(ctx context.Context) error { return n.databases[service].Scrub(ctx) }))
	}
	return linked
}

func (n *Node) purge() directory.Purge {
	return directory.Purge{Files: n.purgeFiles, Scrub: func(ctx context.Context) (err error) {
		ctx, cancel := context.WithTimeout(ctx, longestScrub)
		defer cancel()
		for _, scrub := range n.calls.purge.scrubs {
			err = errors.Join(err, scrub(ctx))
		}
		return err
	}}
}

func (n *Node) purgeFiles(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, before ident.ID) (done bool, err error) {
	if err := n.Exports.Withdraw(ctx, merchant, before); err != nil {
		return false, err
	}
	if done, err := n.calls.purge.campaigns(ctx, merchant, numbers, before); !done || err != nil {
		return false, err
	}
	arrears, err := n.calls.purge.arrears(ctx, merchant, before)
	if err == nil && arrears.Saved { // Only that job may write the saved logs.
		err = n.calls.purge.hasten(ctx, job.Ref{Kind: saveLogsKind})
	}
	return arrears == message.Arrears{}, err
}
