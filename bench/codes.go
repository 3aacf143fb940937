package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// measureCodes has a second merchant send codes from the launch of a campaign to its end.
func (b *bench) measureCodes() error {
	sendCodes, err := b.codeSender()
	if err != nil {
		return err
	}
	return b.duringCampaign("code", sendCodes)
}

// delaysDuring times some requests for as long as work takes.
type delaysDuring func(work func() error) ([]time.Duration, error)

// codeSender adds a merchant who sends codes. Each is timed from before its request until the gateway has read it.
func (b *bench) codeSender() (delaysDuring, error) {
	other, err := b.server.withNewMerchant()
	if err != nil {
		return nil, err
	}
	_, channelErr := other.call("POST", "/channels", object{"name": "codes", "kind": "http", "config": object{"url": b.gateway.url + "/codes"}})
	template, templateErr := other.call("POST", "/templates", object{"name": "code", "kind": "code", "signature": "鸿雁商城", "body": "验证码${code}"})
	if err := errors.Join(channelErr, templateErr); err != nil {
		return nil, err
	}
	var number atomic.Int64
	return func(work func() error) ([]time.Duration, error) {
		sent, err := paced(work, func(int) error {
			_, err := other.call("POST", "/messages", object{
				"phone": fmt.Sprint(15_000_000_000 + number.Add(1)), "template_id": template["id"], "variables": object{"code": fmt.Sprint(time.Now().UnixNano())},
			})
			return err
		})
		if err != nil {
			return nil, err
		}
		return b.gateway.codeDelays(sent)
	}, nil
}

// codeClock is the gateway's record of how long each code took. A code is the time at which it was asked for.
type codeClock struct {
	mutex  sync.Mutex
	delays []time.Duration
}

func (c *codeClock) note(m message) {
	_, code, _ := strings.Cut(m.Text, "验证码")
	asked, _ := strconv.ParseInt(code, 10, 64)
	delay := time.Since(time.Unix(0, asked))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.delays = append(c.delays, delay)
}

// ServeHTTP hands over the delays since the last time.
func (c *codeClock) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	_ = json.NewEncoder(w).Encode(c.delays)
	c.delays = nil
}

// codeDelays waits for so many codes, and returns their delays.
func (g *gateway) codeDelays(count int) (all []time.Duration, err error) {
	for deadline := time.Now().Add(time.Minute); len(all) < count; time.Sleep(100 * time.Millisecond) {
		var more []time.Duration
		if err := g.get("/code-delays", &more); err != nil {
			return nil, err
		}
		if all = append(all, more...); time.Now().After(deadline) {
			return nil, fmt.Errorf("only %d of %d codes arrived", len(all), count)
		}
	}
	return all, nil
}
