package api

import (
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
)

// optional is a field of a PATCH in which null, which clears it, differs from absent.
type optional[T any] struct {
	given bool
	value T
}

func (o *optional[T]) UnmarshalJSON(raw []byte) error {
	o.given = true
	return json.Unmarshal(raw, &o.value)
}

// Schema implements huma.SchemaProvider.
func (optional[T]) Schema(registry huma.Registry) *huma.Schema {
	schema := huma.SchemaFromType(registry, reflect.TypeFor[T]())
	schema.Nullable = true
	return schema
}

// pointer is nil when the field is absent.
func (o optional[T]) pointer() *T {
	if !o.given {
		return nil
	}
	return &o.value
}
