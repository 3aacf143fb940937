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

// measureSharedChannel sets eight merchants against one alone. MySQL is so far away that the processor is not the limit.
func (b *bench) measureSharedChannel() error {
	return errors.Join(b.shareOn(1, "one node"), b.shareOn(stackNodes, "three nodes"))
}

func (b *bench) shareOn(nodeCount int, label string) error {
	return b.onMySQL(5*time.Millisecond, b.rows, func(b *bench) error {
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
			alone, aloneErr := b.sendCodesFrom(shops[:1], nodes, b.scaled(codesOfACaller))
			together, err := b.sendCodesFrom(shops, nodes, b.scaled(codesOfACaller))
			if err := errors.Join(aloneErr, err); err != nil {
				return err
			}
			printSpeed("8 merchants on a channel to one alone, "+label, rates{together, alone}, 5)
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
