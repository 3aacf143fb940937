package main

import (
	"errors"
	"fmt"
	"time"
)

const (
	pastCampaigns, pastAudience = 1000, 10
	pageSize                    = 50
	// It is the target of a code beside a campaign, too.
	unnoticedDelay = 100 * time.Millisecond
	// This customer is added in time for only the last campaign, so a search must look through all of them.
	latecomer = "19900000001"
)

// measureHistory takes the cases of a merchant who has sent 1,000 campaigns through a shared channel.
func (b *bench) measureHistory() error {
	return b.onMySQL(time.Millisecond, b.rows, func(b *bench) error {
		shared, err := b.server.shareChannel(b.gateway.channelTo("/codes", 1))
		if err != nil {
			return err
		}
		var merchant member
		err = b.withoutDelay(func() (err error) {
			merchant, err = b.sendPastCampaigns(shared)
			return err
		})
		if err == nil && b.wants("lists") {
			err = b.timeLists(merchant)
		}
		if err == nil && b.wants("erasure") {
			err = b.timeCodesBesideErasure(merchant, shared)
		}
		return err
	})
}

func (b *bench) sendPastCampaigns(shared sharedChannel) (member, error) {
	merchant, err := b.newMember(shared, pastAudience)
	setup := steps{errors.Join(err, shared.approveTemplates(), b.server.raiseLimits())}
	setup.call(merchant.server, "PATCH", "/settings", object{"marketing_caps": nil})
	send := func(int) error {
		path, err := merchant.launch(merchant.draft)
		if err == nil {
			_, err = merchant.follow(path, hasEnded)
		}
		return err
	}
	count := b.scaled(pastCampaigns)
	if setup.err == nil {
		setup.err = inParallel(setupCallers, count-1, send)
	}
	setup.call(merchant.server, "POST", "/customers", object{"phone": latecomer, "name": "新会员", "attributes": object{"points": 1}})
	if setup.err != nil {
		return merchant, setup.err
	}
	if err := send(count); err != nil {
		return merchant, err
	}
	return merchant, b.gateway.awaitTaken(count*pastAudience + 1)
}

func (b *bench) timeLists(merchant member) error {
	count := b.scaled(pastCampaigns)
	for _, list := range []struct {
		what, path string
		items      int
	}{
		{"the list of %d campaigns, p95", "/campaigns?", min(count, pageSize)},
		{"a phone that is in all %d campaigns, p95", fmt.Sprint("/messages?phone=", customer(0)[0], "&"), min(count, pageSize)},
		{"a phone that is in one of %d campaigns, p95", "/messages?phone=" + latecomer + "&", 1},
	} {
		_, ours, baseline, err := b.beside(func() error {
			page, err := merchant.call("GET", fmt.Sprint(list.path, "limit=", pageSize), nil)
			if err == nil && len(itemsOf(page)) != list.items {
				err = fmt.Errorf("%s has %d items, and should have %d", list.path, len(itemsOf(page)), list.items)
			}
			return err
		})
		if err != nil {
			return err
		}
		printDelay(fmt.Sprintf(list.what, count), fromMilliseconds(ours), fromMilliseconds(baseline), targetMS*time.Millisecond)
	}
	return nil
}

func (b *bench) timeCodesBesideErasure(merchant member, shared sharedChannel) error {
	other, err := shared.newShop(b.server)
	if err != nil {
		return err
	}
	idle, err := b.pacedCodes(other)(rest)
	if err != nil {
		return err
	}
	busy, err := b.pacedCodes(other)(func() error { return merchant.erase(customer(0)[0]) })
	if err != nil {
		return err
	}
	printDelay(fmt.Sprintf("%d codes during another's erasure, the slowest", len(busy)), percentile(busy, 100), percentile(idle, 100), unnoticedDelay)
	return nil
}

func (s *server) erase(phone any) error {
	var erasing steps
	found := itemsOf(erasing.call(s, "GET", fmt.Sprint("/customers?phone=", phone), nil))
	if len(found) != 1 {
		return errors.Join(erasing.err, errors.New("the customer to erase is missing"))
	}
	erasure := erasing.call(s, "DELETE", fmt.Sprint("/customers/", found[0].(object)["id"]), nil)
	err := until("the erasure is done", func() (bool, error) {
		time.Sleep(pollInterval)
		state := erasing.call(s, "GET", fmt.Sprint("/erasures/", erasure["id"]), nil)["state"]
		return state == "done", erasing.err
	})
	if left := itemsOf(erasing.call(s, "GET", fmt.Sprint("/messages?phone=", phone), nil)); len(left) > 0 {
		return errors.Join(err, errors.New("the erased customer's messages still show"))
	}
	return errors.Join(err, erasing.err)
}
