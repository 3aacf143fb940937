package main

import (
	"fmt"
	"time"
)

const crowdMerchants, smallAudience = 49, 100

// measureCrowd times a small campaign while the others' fill the one channel that all share.
func (b *bench) measureCrowd() error {
	return b.onFreshServer(b.rows/50, func(fresh *bench) error {
		members, err := fresh.gatherCrowd()
		if err != nil {
			return err
		}
		small, crowd := members[0], members[1:]
		alone, err := medianOfThree(small.timeCampaign)
		if err != nil {
			return err
		}
		paths := make([]string, len(crowd))
		for i, m := range crowd {
			if paths[i], err = m.launch(m.draft); err != nil {
				return err
			}
		}
		for i, m := range crowd {
			if _, err := m.follow(paths[i], func(campaign object) bool { return campaign["state"] != "preparing" }); err != nil {
				return err
			}
		}
		crowded, err := medianOfThree(small.timeCampaign)
		sending := 0
		for i, m := range crowd {
			if campaign, _ := m.call("GET", paths[i], nil); campaign["state"] == "sending" {
				sending++
			}
		}
		printTimes(fmt.Sprintf("%d beside %d campaigns", smallAudience, sending), crowded, alone)
		return err
	})
}

func (m member) timeCampaign() (time.Duration, error) {
	started := time.Now()
	path, err := m.launch(m.draft)
	if err != nil {
		return 0, err
	}
	campaign, err := m.follow(path, hasEnded)
	if err == nil && campaign["counts"].(object)["accepted"] != float64(smallAudience) {
		err = fmt.Errorf("the small campaign ended as %v", campaign)
	}
	return time.Since(started), err
}

// gatherCrowd returns the small merchant first.
func (b *bench) gatherCrowd() ([]member, error) {
	shared, err := b.server.shareChannel(b.gateway.channelTo("/send", 1))
	if err != nil {
		return nil, err
	}
	members := make([]member, 1+crowdMerchants)
	for i := range members {
		customers := b.rows
		if i == 0 {
			customers = smallAudience
		}
		if members[i], err = b.newMember(shared, customers); err != nil {
			return nil, err
		}
	}
	return members, shared.approveTemplates()
}
