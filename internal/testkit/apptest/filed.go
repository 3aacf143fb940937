package apptest

import (
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// FiledOffer adds a marketing template, has a fake provider approve it, and binds it to that provider's channel.
func (s *Shop) FiledOffer(at interface{ SetCatalogue(provider.Catalogue) }, channel string) (template string) {
	at.SetCatalogue(provider.Catalogue{
		Signatures: []provider.FiledSignature{{Name: "茶铺", State: provider.Passed}},
		Templates:  []provider.FiledTemplate{{Code: "1001", Kind: sms.Marketing, Wording: "春茶上市，拒收请回复R", State: provider.Passed}},
	})
	template = s.Create("/templates", Object{"name": "offer", "kind": "marketing", "signature": "茶铺", "body": "春茶上市"})
	s.Call("PUT /templates/"+template+"/channels/"+channel, Object{"code": "1001"})
	return template
}
