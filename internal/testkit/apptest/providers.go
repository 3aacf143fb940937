package apptest

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

// AliyunOffer is the wording of the marketing template that an AliyunFixture's provider has approved.
const AliyunOffer = "${userName}您好，会员号${No}，拒收请回复R"

// OfferCatalogue returns a provider's catalogue with one marketing template in the given state. Signature is approved
// in it, and the signature 新品牌 is declined.
func OfferCatalogue(code, wording string, state provider.Review) provider.Catalogue {
	return provider.Catalogue{
		Signatures: []provider.FiledSignature{{Name: Signature, State: provider.Passed}, {Name: "新品牌", State: provider.Declined, Reason: "缺少资质"}},
		Templates:  []provider.FiledTemplate{{Code: code, Name: "会员日", Kind: sms.Marketing, Wording: wording, State: state}},
	}
}

// FiledOffer adds a marketing template, has a fake provider approve it, and binds it to that provider's channel.
func (s *Shop) FiledOffer(fake interface{ SetCatalogue(provider.Catalogue) }, channel string) (template string) {
	fake.SetCatalogue(provider.Catalogue{
		Signatures: []provider.FiledSignature{{Name: "茶铺", State: provider.Passed}},
		Templates:  []provider.FiledTemplate{{Code: "1001", Kind: sms.Marketing, Wording: "春茶上市，拒收请回复R", State: provider.Passed}},
	})
	template = s.Create("/templates", Object{"name": "offer", "kind": "marketing", "signature": "茶铺", "body": "春茶上市"})
	s.Call("PUT /templates/"+template+"/channels/"+channel, Object{"code": "1001"})
	return template
}

// AliyunFixture is a merchant with a channel to a fake Aliyun, which has approved AliyunOffer under the code SMS_1.
type AliyunFixture struct {
	*Shop
	Node        *Node
	Aliyun      *aliyuntest.Server
	ChannelPath string
	CallbackURL string
}

// NewAliyunFixture starts an AliyunFixture whose channel has the given timeout.
func NewAliyunFixture(t *testing.T, timeoutMS int) *AliyunFixture {
	node := Start(t)
	f := &AliyunFixture{Shop: node.Shop().Unlimited(), Node: node, Aliyun: aliyuntest.Start(t)}
	f.Aliyun.SetCatalogue(OfferCatalogue("SMS_1", AliyunOffer, provider.Passed))
	channel := f.Call("POST /channels", Object{"name": "aliyun", "kind": "aliyun", "config": f.Aliyun.Config(), "timeout_ms": timeoutMS})
	f.ChannelPath = "/channels/" + channel["id"].(string)
	f.CallbackURL = channel["callback_url"].(string)
	return f
}

// ImportOffer imports SMS_1 from the provider's catalogue, and returns the new template's ID.
func (f *AliyunFixture) ImportOffer() string {
	f.T.Helper()
	return f.Create(f.ChannelPath+"/catalogue/import",
		Object{"code": "SMS_1", "signature": Signature, "variables": Object{"userName": "name", "No": "n|0"}})
}

// CountCalls counts the calls of one action that a fake provider has received.
func CountCalls(calls []smsapitest.Call, action string) (count int) {
	for _, call := range calls {
		if call.Action == action {
			count++
		}
	}
	return count
}

// PostCallback posts a provider's JSON to a channel's callback URL, and requires that it is accepted.
func PostCallback(t testing.TB, url string, body []byte) {
	t.Helper()
	answer := Exchange(t, http.MethodPost, url, body, "Content-Type", "application/json")
	require.Equal(t, http.StatusOK, answer.Status, "%s", answer.Raw)
}
