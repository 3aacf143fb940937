package main

import "fmt"

// sharedChannel is a channel of the platform's, for which merchants pay from their wallets.
type sharedChannel struct {
	admin *server
	id    any
}

// member is a merchant with a draft to all of its customers.
type member struct {
	*server
	draft object
}

func (s *server) shareChannel(channel object) (sharedChannel, error) {
	admin, err := s.asAdministrator()
	setup := steps{err}
	channel["price"] = "0.01"
	made := setup.call(admin, "POST", "/admin/channels", channel)
	return sharedChannel{admin, made["id"]}, setup.err
}

// admit gives a merchant the channel, money, and a template that is still to be approved.
func (c sharedChannel) admit(merchant *server, wording object) (template any, err error) {
	var setup steps
	setup.call(c.admin, "PUT", fmt.Sprint("/admin/channels/", c.id, "/grants/", merchant.merchant), nil)
	setup.call(c.admin, "POST", "/admin/merchants/"+merchant.merchant+"/top-ups", object{"amount": "1000000", "reference": merchant.merchant})
	template = setup.call(merchant, "POST", "/templates", wording)["id"]
	setup.call(merchant, "PUT", fmt.Sprint("/templates/", template, "/channels/", c.id), nil)
	return template, setup.err
}

func (c sharedChannel) approveTemplates() error {
	var setup steps
	for {
		reviews := itemsOf(setup.call(c.admin, "GET", "/admin/reviews?state=pending", nil))
		if len(reviews) == 0 {
			return setup.err
		}
		for _, review := range reviews {
			setup.call(c.admin, "POST", fmt.Sprint("/admin/reviews/", review.(object)["id"], "/approve"), object{})
		}
	}
}

// newShop adds a merchant who sends codes through the channel.
func (c sharedChannel) newShop(node *server) (shop, error) {
	merchant, err := node.withNewMerchant()
	if err != nil {
		return shop{}, err
	}
	template, err := c.admit(merchant, codeWording)
	if err != nil {
		return shop{}, err
	}
	return shop{merchant, template}, c.approveTemplates()
}

// newMember may be called for many at once, and so leaves the approval of their templates to its caller.
func (b bench) newMember(shared sharedChannel, customers int) (m member, err error) {
	if b.server, err = b.server.withNewMerchant(); err != nil {
		return m, err
	}
	b.rows = customers
	if _, err := b.importCustomers(); err != nil {
		return m, err
	}
	template, err := shared.admit(b.server, wording)
	setup := steps{err}
	setup.call(b.server, "PATCH", "/settings", checksOn)
	segment := setup.call(b.server, "POST", "/segments", object{"name": "everyone", "rule": "true"})
	return member{b.server, object{"name": "bench", "template_id": template, "segment_ids": []any{segment["id"]}}}, setup.err
}
