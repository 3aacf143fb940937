package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ImportReading is the options that say how to read a file: its columns, encoding and notation.
type ImportReading struct {
	Map         map[string]string     `json:"map,omitempty" maxProperties:"200" doc:"For a field or an attribute, the header of its column."`
	Types       map[string]field.Type `json:"types,omitempty" maxProperties:"200" doc:"For a header, the type of the attribute that it makes: text, number or date."`
	Ignore      []string              `json:"ignore,omitempty" maxItems:"200" nullable:"false" doc:"The headers of columns to leave out."`
	Encoding    string                `json:"encoding,omitempty" maxLength:"40"`
	Sheet       string                `json:"sheet,omitempty" maxLength:"100"`
	DateOrder   string                `json:"date_order,omitempty" enum:"dmy,mdy,ymd"`
	DecimalMark string                `json:"decimal_mark,omitempty" enum:"point,comma"`
}

// ImportMapping is an ImportReading that a merchant has saved under a name.
type ImportMapping struct {
	ID   ident.ID `json:"id"`
	Name string   `json:"name"`
	Kind string   `json:"kind"`
	ImportReading
}

const selectMapping = "SELECT id, name, kind, reading FROM import_mappings WHERE merchant_id = ? AND "

func mappingFields(m *ImportMapping) []any {
	return []any{&m.ID, &m.Name, &m.Kind, db.JSON(&m.ImportReading)}
}

// AddImportMapping stores a new mapping. If its name is taken, db.IsDuplicate recognises the error.
func AddImportMapping(ctx context.Context, database *db.DB, merchant ident.Merchant, m ImportMapping) error {
	_, err := database.Exec(ctx, "INSERT INTO import_mappings (merchant_id, id, name, name_key, kind, reading) VALUES (?, ?, ?, ?, ?, ?)",
		merchant, m.ID, m.Name, field.Key(m.Name), m.Kind, db.JSON(m.ImportReading))
	return err
}

// ReplaceImportMapping reports whether the mapping exists. If its new name is taken, db.IsDuplicate recognises the error.
func ReplaceImportMapping(ctx context.Context, database *db.DB, merchant ident.Merchant, m ImportMapping) (bool, error) {
	matched, err := database.Exec(ctx, "UPDATE import_mappings SET name = ?, name_key = ?, kind = ?, reading = ? WHERE merchant_id = ? AND id = ?",
		m.Name, field.Key(m.Name), m.Kind, db.JSON(m.ImportReading), merchant, m.ID)
	return matched > 0, err
}

// RenameInImportMappings gives an attribute its new name in each mapping, unless that name has a column there already.
func RenameInImportMappings(ctx context.Context, tx *db.Tx, merchant ident.Merchant, from, to string) error {
	mappings, err := db.All(ctx, tx, mappingFields, selectMapping+"kind = 'customers'", merchant)
	if err != nil {
		return err
	}
	for _, m := range mappings {
		namesByKey := map[string]string{}
		for name := range m.Map {
			namesByKey[field.Key(name)] = name
		}
		old := namesByKey[field.Key(from)]
		if old == "" || namesByKey[field.Key(to)] != "" {
			continue
		}
		m.Map[to] = m.Map[old]
		delete(m.Map, old)
		_, err := tx.Exec(ctx, "UPDATE import_mappings SET reading = ? WHERE merchant_id = ? AND id = ?", db.JSON(m.ImportReading), merchant, m.ID)
		if err != nil {
			return err
		}
	}
	return nil
}

// GetImportMapping returns one mapping.
func GetImportMapping(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (ImportMapping, error) {
	return db.One(ctx, q, mappingFields, selectMapping+"id = ?", merchant, id)
}

// ImportMappingByName returns the mapping with a name, in any letter case.
func ImportMappingByName(ctx context.Context, q db.Querier, merchant ident.Merchant, name string) (ImportMapping, error) {
	return db.One(ctx, q, mappingFields, selectMapping+"name_key = ?", merchant, field.Key(name))
}

// ImportMappingsAfter returns a page of mappings, by name.
func ImportMappingsAfter(ctx context.Context, q db.Querier, merchant ident.Merchant, after string, limit int) ([]ImportMapping, error) {
	return db.All(ctx, q, mappingFields, selectMapping+"name_key > ? ORDER BY name_key LIMIT ?", merchant, field.Key(after), limit)
}

// DeleteImportMapping removes a mapping, if there is one.
func DeleteImportMapping(ctx context.Context, database *db.DB, merchant ident.Merchant, id ident.ID) error {
	_, err := database.Exec(ctx, "DELETE FROM import_mappings WHERE merchant_id = ? AND id = ?", merchant, id)
	return err
}
