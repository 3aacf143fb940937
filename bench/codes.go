package main

import (
	"crypto/rand"
	"fmt"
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

var codeWording = object{"name": "code", "kind": "code", "signature": "鸿雁商城", "body": "验证码${code}"}

// codesAsked gives each code a number of its own.
var codesAsked atomic.Int64

// shop is a merchant with a template for codes.
type shop struct {
	*server
	template any
}

// newShop adds a merchant with a channel of its own.
func (s *server) newShop(channel object) (shop, error) {
	merchant, err := s.withNewMerchant()
	setup := steps{err}
	setup.call(merchant, "POST", "/channels", channel)
	template := setup.call(merchant, "POST", "/templates", codeWording)
	return shop{merchant, template["id"]}, setup.err
}

func (s shop) askForCode() error {
	n, keyed := codesAsked.Add(1), *s.server
	keyed.credentials = s.credentials.Clone()
	keyed.credentials.Set("Idempotency-Key", rand.Text())
	_, err := keyed.call("POST", "/messages", object{
		"phone": fmt.Sprint(15_000_000_000 + n*7919%100_000_000), "template_id": s.template, "variables": object{"code": fmt.Sprint(time.Now().UnixNano())},
	})
	return err
}

// codeSender adds a merchant who sends codes.
func (b *bench) codeSender() (delaysDuring, error) {
	other, err := b.server.newShop(b.gateway.channelTo("/codes", 1))
	return b.pacedCodes(other), err
}

// pacedCodes times each code from before its request until the gateway has read it.
func (b *bench) pacedCodes(sender shop) delaysDuring {
	return func(work func() error) ([]time.Duration, error) {
		sent, err := paced(work, func(int) error { return sender.askForCode() })
		if err != nil {
			return nil, err
		}
		return b.gateway.codeDelays(sent)
	}
}

// codeDelays waits for so many codes, and returns their delays.
func (g *gateway) codeDelays(count int) (all []time.Duration, err error) {
	for deadline := time.Now().Add(time.Minute); len(all) < count; time.Sleep(pollInterval) {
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

// codesInTurn asks for each code once the gateway has the one before.
func (b *bench) codesInTurn(sender shop, goOn func(sent int) bool) (all []time.Duration, err error) {
	for goOn(len(all)) {
		if err := sender.askForCode(); err != nil {
			return nil, err
		}
		delays, err := b.gateway.codeDelays(1)
		if err != nil {
			return nil, err
		}
		all = append(all, delays...)
	}
	return all, nil
}
