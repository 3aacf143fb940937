package store

import (
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

var (
	// KeyChanges counts the changes that invalidate cached API keys: revocations, and changes to merchants.
	KeyChanges = db.Counter{Service: Schema.Service, Name: "keys"}
	// LoginChanges counts the changes that invalidate cached logins: sign-outs, and changes to users and merchants.
	LoginChanges = db.Counter{Service: Schema.Service, Name: "logins"}
)

// AttributeChanges counts the changes to a merchant's attributes.
func AttributeChanges(merchant ident.Merchant) db.Counter {
	return db.Counter{Service: Schema.Service, Name: "attributes:" + merchant.String()}
}
