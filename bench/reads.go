package main

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const paceEvery = 20 * time.Millisecond

// The console's reads while it follows a campaign, and those of a program beside it.
var busyReads = []string{"/campaigns?limit=50", "/messages?limit=50", "/customers?limit=50", "/statistics", "/wallet", "/templates"}

// paced makes a request every 20 ms until work ends, and returns how many it made. None waits for the one before, or a
// stall would hide its own victims.
func paced(work func() error, request func(n int) error) (made int, err error) {
	var requests errgroup.Group
	done := make(chan error, 1)
	go func() { done <- work() }()
	for tick := time.Tick(paceEvery); ; made++ {
		select {
		case err := <-done:
			return made, errors.Join(err, requests.Wait())
		case <-tick:
		}
		n := made
		requests.Go(func() error { return request(n) })
	}
}

func rest() error {
	time.Sleep(3 * time.Second)
	return nil
}

// duringCampaign takes some delays for 3 s of rest, and then from the launch of a campaign to its end.
func (b *bench) duringCampaign(what string, delays delaysDuring) error {
	draft, err := b.campaignOf("/send", 1)
	if err != nil {
		return err
	}
	idle, err := delays(rest)
	if err != nil {
		return err
	}
	var rate float64
	busy, err := delays(func() (err error) {
		_, rate, err = b.sendCampaign(draft, 0)
		return err
	})
	if err != nil {
		return err
	}
	for _, percent := range []int{50, 99} {
		printTimes(fmt.Sprintf("%s in a campaign, p%d", what, percent), percentile(busy, percent), percentile(idle, percent))
	}
	bare, err := b.bareLoop()
	printRates(fmt.Sprintf("send, beside %d %ss", len(busy), what), rate, bare)
	return err
}

func (b *bench) measureReads() error {
	return b.duringCampaign("read", func(work func() error) (delays []time.Duration, err error) {
		var noting sync.Mutex
		_, err = paced(work, func(n int) error {
			number := customer(n * 7919 % b.rows)[0]
			paths := append([]string{fmt.Sprint("/customers?phone=", number), fmt.Sprint("/messages?phone=", number)}, busyReads...)
			started := time.Now()
			_, err := b.server.call("GET", paths[n%len(paths)], nil)
			delay := time.Since(started)
			noting.Lock()
			defer noting.Unlock()
			delays = append(delays, delay)
			return err
		})
		return delays, err
	})
}
