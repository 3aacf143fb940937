package messaging

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Text is one version of a template.
type Text struct {
	Version ident.ID    `json:"version"`
	Wording sms.Wording `json:"wording"`
	// Validity is how long it is worth sending, or 0 for ever.
	Validity time.Duration `json:"validity,omitempty"`
}

// Quote is what sending a text through some channels comes to.
type Quote struct {
	Sandbox bool   `json:"sandbox,omitempty"`
	Tariff  Tariff `json:"tariff"`
}

// Fingerprint changes with any price, and when a rehearsal becomes real.
func (q Quote) Fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%t %v", q.Sandbox, q.Tariff.Rates))
	return hex.EncodeToString(sum[:8])
}

// Tariff is a batch's prices. They never change, so that a refund is always of what was charged.
type Tariff struct {
	Currency string `json:"currency,omitempty"`
	// Reserve is held for each part: the dearest price that the wallet may have to pay.
	Reserve money.Amount      `json:"reserve,omitempty"`
	Rates   map[ident.ID]Rate `json:"rates,omitempty"`
}

// Rate is the price of one part on one channel.
type Rate struct {
	Price money.Amount `json:"price,omitempty"`
	// Shared is set on the platform's channel, which the wallet pays for. A merchant's own price is only for show.
	Shared bool `json:"shared,omitempty"`
}
