package main

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const (
	callsInFlight = 256
	bareMessages  = 150_000
	longestStall  = 5 * time.Minute
	anyFailures   = -1
)

var wording = object{"name": "bench", "kind": "marketing", "signature": "鸿雁商城", "body": "${name}您好，您有${points}积分，会员日全场八折"}

// rates is one run's and its baseline's. A campaign's is the mean of the bare loop just before and just after it.
type rates struct{ ours, bare float64 }

// measureSend shows whether a ledger that has grown slows a campaign down.
func (b *bench) measureSend() error {
	draft, err := b.campaignOf("/send", 1)
	speeds := make([]float64, b.campaigns)
	for i := 0; i < len(speeds) && err == nil; i++ {
		_, speeds[i], err = b.sendCampaign(draft, 0)
	}
	if err == nil {
		printRates("send, the last to the first", speeds[len(speeds)-1], speeds[0])
	}
	return err
}

func (b *bench) measureBatches() error {
	draft, err := b.campaignOf("/send", 100)
	if err != nil {
		return err
	}
	before, err := b.bareLoop()
	if err != nil {
		return err
	}
	var runs []rates
	for range 3 {
		_, ours, sendErr := b.sendCampaign(draft, 0)
		after, err := b.bareLoop()
		if err := errors.Join(sendErr, err); err != nil {
			return err
		}
		runs, before = append(runs, rates{ours, (before + after) / 2}), after
	}
	printMedian("send, 100 a call", runs)
	return nil
}

// channelTo is the request for a channel to a path of the gateway.
func (g *gateway) channelTo(path string, batchSize int) object {
	return object{
		"name": "bench", "kind": "http", "max_in_flight": callsInFlight, "timeout_ms": 20_000, "config": object{"url": g.url + path, "batch_size": batchSize},
	}
}

func (b *bench) campaignOf(path string, batchSize int) (object, error) {
	draft, _, err := b.server.draftOn(b.gateway.channelTo(path, batchSize))
	return draft, err
}

// draftOn adds a channel, and returns a campaign to everyone through it.
func (s *server) draftOn(channel object) (draft object, callbackURL string, err error) {
	var setup steps
	made := setup.call(s, "POST", "/channels", channel)
	template := setup.call(s, "POST", "/templates", wording)
	segment := setup.call(s, "POST", "/segments", object{"name": fmt.Sprint("everyone ", time.Now().UnixNano()), "rule": "true"})
	draft = object{"name": "bench", "template_id": template["id"], "segment_ids": []any{segment["id"]}, "channel_ids": []any{made["id"]}}
	return draft, fmt.Sprint(made["callback_url"]), setup.err
}

// sendCampaign returns the finished campaign, of which so many must have failed, and its messages a second from the launch on.
func (b *bench) sendCampaign(draft object, failed int) (object, float64, error) {
	takenBefore, err := b.gateway.taken()
	if err != nil {
		return nil, 0, err
	}
	started := time.Now()
	path, err := b.server.launch(draft)
	if err != nil {
		return nil, 0, err
	}
	campaign, err := b.server.follow(path, hasEnded)
	elapsed := time.Since(started)
	taken, takenErr := b.gateway.taken()
	if err := errors.Join(err, takenErr); err != nil {
		return nil, 0, err
	}
	if taken-takenBefore != b.rows || failed != anyFailures && campaign["counts"].(object)["accepted"] != float64(b.rows-failed) {
		return nil, 0, fmt.Errorf("the gateway took %d of %d messages: %v", taken-takenBefore, b.rows, campaign)
	}
	return campaign, float64(b.rows) / elapsed.Seconds(), nil
}

// bareLoop posts the same messages, one a call, and keeps no record. It returns messages a second.
func (b *bench) bareLoop() (float64, error) { return b.bareLoopTo("/send", min(b.rows, bareMessages)) }

func (b *bench) bareLoopTo(path string, count int) (float64, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callsInFlight}}
	defer client.CloseIdleConnections()
	started := time.Now()
	err := inParallel(callsInFlight, count, func(n int) error {
		id := strconv.Itoa(n)
		return post(client, b.gateway.url+path, call{[]message{{
			ID: id, To: "+86" + strconv.Itoa(firstPhone+n), ExpiresAt: "2027-01-04T03:04:05.006Z",
			Text: "【鸿雁商城】会员" + id + "您好，您有500积分，会员日全场八折，拒收请回复R",
		}}})
	})
	return perSecond(count, started), err
}
