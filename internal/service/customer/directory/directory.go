// Package directory keeps each merchant's customers, with their attributes and tags.
//
// Writes to one merchant's customers are serialised. Each commits together with a log of the customers that it changed,
// from which every node updates its cached columns. A crash leaves a write complete or absent.
package directory

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// pageSize is how many customers a long operation handles at a time, so that it does not block other writers.
const pageSize = 2000

type (
	// Attribute is a field that a merchant has added to its customers.
	Attribute = store.Attribute
	// Consent is a yes or a no to marketing.
	Consent = store.Consent
	// Erasure is the record that a customer was erased.
	Erasure = store.Erasure
	// Tag is a label on some of a merchant's customers.
	Tag = store.Tag
)

// Forget erases a customer and their number from the other services. It is repeated until it succeeds.
type Forget = func(context.Context, ident.Merchant, ident.ID, phone.Number) error

// Directory keeps customers.
type Directory struct {
	// CampaignRules, unless nil, returns the rules and fields that unsent campaigns depend on.
	CampaignRules func(context.Context, ident.Merchant) ([]NamedRule, error)

	db          *db.DB
	outbox      *outbox.Outbox
	sendConsent SyncConsentFunc
	clock       func() time.Time
	deletions   loop.Signal
	purges      *purges
}

// New returns the directory, and registers forget as the outbox's handler of erasures.
func New(database *db.DB, events *outbox.Outbox, clock func() time.Time, forget Forget) *Directory {
	d := &Directory{db: database, outbox: events, clock: clock, deletions: loop.NewSignal(), purges: newPurges()}
	erased.Handle(events, func(ctx context.Context, event erasedEvent) error { return d.confirm(ctx, event, forget) })
	return d
}
