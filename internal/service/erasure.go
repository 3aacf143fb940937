package service

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Erasure says what a service holds about a merchant's customers, and how it removes one of them.
//
// The customer service coordinates an erasure in three stages. Each is repeated until it succeeds, also after a crash.
//
//  1. Forget deletes or anonymises the customer's rows, in every service.
//  2. Purge removes the copies that are slow to reach, such as files and search indices. Erasures that wait at the same
//     time share one purge.
//  3. The database of every service that has CustomerTables is scrubbed of the traces of deleted rows.
type Erasure struct {
	// CustomerTables has each table that can hold a customer's personal data, and says what an erasure does to it.
	CustomerTables map[string]string
	// OtherTables is the rest of the service's tables. They may hold a customer's ID, and labels and texts that a merchant
	// wrote, such as a tag's name or a template, which no erasure searches.
	OtherTables []string

	// Forget and Purge are nil if the service has nothing to do in that stage.
	Forget ForgetFunc
	Purge  PurgeFunc
}

// ForgetFunc deletes or anonymises the rows about one customer. It must be safe to repeat.
type ForgetFunc = func(ctx context.Context, merchant ident.Merchant, customer ident.ID, number phone.Number) error

// PurgeFunc removes the numbers from all that was made for the merchant before the ID before was issued. It reports false
// while work from before then is still under way, and is then called again. It must be safe to repeat.
type PurgeFunc = func(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, before ident.ID) (done bool, err error)

// ErasureSteps is what the services do in each stage of an erasure, in the order of the services.
type ErasureSteps struct {
	Forget []ForgetFunc
	Purge  []PurgeFunc
	Scrub  []func(context.Context) error
}
