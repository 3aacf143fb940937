package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// CapSlots is one number's history of marketing, which the frequency cap counts.
type CapSlots struct {
	Phone   string
	History policy.History
}

// GetCapSlots returns the rows that some numbers have.
func GetCapSlots(ctx context.Context, q db.Querier, merchant ident.Merchant, phones []string) ([]CapSlots, error) {
	return allIn(ctx, q, func(s *CapSlots) []any { return []any{&s.Phone, (*[]byte)(&s.History)} },
		"SELECT phone, taken FROM cap_slots WHERE merchant_id = ? AND phone IN ", phones, merchant)
}

// SaveCapSlots stores histories in order, so that the later of two for one number is kept.
func SaveCapSlots(ctx context.Context, tx *db.Tx, merchant ident.Merchant, slots []CapSlots) error {
	rows := make([]any, 0, 3*len(slots))
	var owner any = int64(merchant)
	for _, s := range slots {
		rows = append(rows, owner, s.Phone, append([]byte{}, s.History...)) // Never nil, which would be NULL.
	}
	columns := []string{"merchant_id", "phone", "taken"}
	return tx.QueueInsert(ctx, db.Insert{Table: "cap_slots", Columns: columns, Replace: columns[2:], Whole: true}, rows...)
}
