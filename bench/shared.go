package main

import (
	"errors"
	"fmt"
	"time"
)

const (
	sharingMerchants, callersOfEach = 8, 4
	codesOfACaller                  = 150
)

// measureSharedChannel sets eight merchants against one alone. On two cores the processor may still be the limit with
// MySQL 5 ms away, so it also measures at 20 ms.
func (b *bench) measureSharedChannel() error {
	var errs []error
	for _, away := range []time.Duration{5 * time.Millisecond, 20 * time.Millisecond} {
		errs = append(errs, b.shareOn(1, away), b.shareOn(stackNodes, away))
	}
	return errors.Join(errs...)
}

func (b *bench) shareOn(nodeCount int, away time.Duration) error {
	each := max(b.scaled(codesOfACaller)*5/int(away.Milliseconds()), 1)
	return b.onMySQL(away, b.rows, func(b *bench) error {
		shared, err := b.server.shareChannel(b.gateway.channelTo("/send", 1))
		shops := make([]shop, sharingMerchants)
		for i := 0; i < len(shops) && err == nil; i++ {
			shops[i], err = shared.newShop(b.server)
		}
		if err != nil {
			return err
		}
		return b.onNodes(nodeCount, func(nodes []*server) error {
			// The first codes make each merchant's batch and open the connections, which neither side should pay for.
			if _, err := b.sendCodesFrom(shops, nodes, 1); err != nil {
				return err
			}
			alone, aloneErr := b.sendCodesFrom(shops[:1], nodes, each)
			together, err := b.sendCodesFrom(shops, nodes, each)
			if err := errors.Join(aloneErr, err); err != nil {
				return err
			}
			printSpeed(fmt.Sprintf("8 merchants to one alone, %s away, nodes: %d", away, nodeCount), rates{together, alone}, 5)
			return nil
		})
	})
}

// sendCodesFrom spreads each shop's callers over the nodes. It returns messages a second, until the gateway has the last.
func (b *bench) sendCodesFrom(shops []shop, nodes []*server, each int) (float64, error) {
	before, err := b.gateway.taken()
	if err != nil {
		return 0, fmt.Errorf("ask the gateway: %w", err)
	}
	all, started := len(shops)*callersOfEach, time.Now()
	err = inParallel(all, all, func(n int) error {
		caller := shops[n/callersOfEach]
		caller.server = caller.through(nodes[n%len(nodes)])
		return inParallel(1, each, func(int) error { return caller.askForCode() })
	})
	if err != nil {
		return 0, err
	}
	err = b.gateway.awaitTaken(before + all*each)
	return perSecond(all*each, started), err
}
