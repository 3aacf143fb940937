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

// TemplateText is one version of a template.
type TemplateText struct {
	Version ident.ID    `json:"version"`
	Wording sms.Wording `json:"wording"`
	// Validity is how long after its creation a message may still be sent, or 0 for no limit.
	Validity time.Duration `json:"validity,omitempty"`
}

// Quote is the prices for sending a text through some channels.
type Quote struct {
	Sandbox bool   `json:"sandbox,omitempty"`
	Tariff  Tariff `json:"tariff"`
}

// Fingerprint returns a hash that changes with any price, and when a sandbox is replaced by a real channel.
func (q Quote) Fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%t %v", q.Sandbox, q.Tariff.Rates))
	return hex.EncodeToString(sum[:8])
}

// Tariff is a batch's prices. A price in it never changes, so that a refund always equals the charge.
type Tariff struct {
	Currency string `json:"currency,omitempty"`
	// Reserve is reserved for each part. It is the highest price that the wallet may have to pay.
	Reserve money.Amount      `json:"reserve,omitempty"`
	Rates   map[ident.ID]Rate `json:"rates,omitempty"`
}

// Rate is the price of one part on one channel.
type Rate struct {
	Price money.Amount `json:"price,omitempty"`
	// Shared is set for a channel of the platform's, which the wallet pays for. The price of a merchant's own channel
	// is only reported.
	Shared bool `json:"shared,omitempty"`
}
