package directory

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// The fields of an import that say how and when a customer agreed to marketing.
const (
	ConsentSourceField = "consent_source"
	ConsentAtField     = "consent_at"
)

var importFields = []string{
	field.Phone, field.Name, field.Tags, ConsentSourceField, ConsentAtField,
	string(roster.Agrees), string(roster.OptOut), roster.CountryCode,
}

// IsImportField reports whether a name in an import mapping is a built-in field. A built-in field takes precedence over
// an attribute of the same name.
func IsImportField(name string) bool { return slices.Contains(importFields, field.Key(name)) }

// renameInMappings renames an attribute in the saved import mappings. Otherwise the next import would create another
// attribute under the old name, and the renamed one would go stale.
func (e *editor) renameInMappings(ctx context.Context, from, to string) error {
	if IsImportField(from) || IsImportField(to) {
		return nil
	}
	return store.RenameInImportMappings(ctx, e.tx, e.merchant, from, to)
}
