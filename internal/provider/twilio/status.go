package twilio

import (
	"net/url"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
)

const (
	// retryFragment makes Twilio post up to three more times after any failure. By default it retries only if it cannot
	// connect.
	retryFragment = "#rc=3&rp=all"
	// badCallback is the code with which Twilio refuses a message for its callback URL.
	badCallback        = "21609"
	callbackRetryDelay = time.Hour
)

// statusCallbacks gives messages the URL for their receipts, unless Twilio would refuse them for it.
type statusCallbacks struct {
	url       string
	refusedAt atomic.Pointer[time.Time]
}

func newStatusCallbacks(callbackURL string) *statusCallbacks {
	if egress.LooksPrivate(callbackURL) {
		return &statusCallbacks{}
	}
	return &statusCallbacks{url: callbackURL}
}

// urlFor returns a message's callback URL, or "" if the message must go without one.
func (c *statusCallbacks) urlFor(id string, now time.Time) string {
	if at := c.refusedAt.Load(); c.url == "" || at != nil && now.Sub(*at) < callbackRetryDelay {
		return ""
	}
	return c.url + "?" + url.Values{"id": {id}}.Encode() + retryFragment
}

func (c *statusCallbacks) recordRefusal(now time.Time) { c.refusedAt.Store(&now) }
