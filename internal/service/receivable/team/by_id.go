package team

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// ByID returns a person, leaver or not, or nil.
func (t *Team) ByID(id ident.ID) *store.Person {
	if at, found := slices.BinarySearchFunc(t.staff, id, func(p store.Person, id ident.ID) int { return cmp.Compare(p.ID, id) }); found {
		return &t.staff[at]
	}
	return nil
}
