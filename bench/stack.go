package main

import (
	"fmt"
	"os"
	"os/exec"
)

const stackNodes = 3

// measureStack runs this program again, beside every back end.
func (b *bench) measureStack() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	again := exec.Command("scripts/with-servers", "HONGYAN", "mysql,redis,rabbitmq,opensearch,minio",
		self, "-on-stack", "-binary", b.binary, "-rows", fmt.Sprint(b.rows))
	again.Env, again.Stdout, again.Stderr = append(os.Environ(), "HONGYAN_SECRET_KEY="+secretKey), os.Stdout, os.Stderr
	return again.Run()
}

func (b *bench) sendOnStack() error {
	return b.onNodes(stackNodes, func([]*server) error { return b.sendBetweenBareLoops() })
}

// sendBetweenBareLoops takes the better of two, since the indexer may still be busy during the second.
func (b *bench) sendBetweenBareLoops() error {
	if _, err := b.importCustomers(); err != nil {
		return err
	}
	draft, err := b.campaignOf("/send", 1)
	if err != nil {
		return err
	}
	before, err := b.bareLoop()
	if err != nil {
		return err
	}
	_, ours, err := b.sendCampaign(draft, 0)
	if err != nil {
		return err
	}
	after, err := b.bareLoop()
	if err == nil {
		printRates("send, on the full stack", ours, max(before, after))
	}
	return err
}
