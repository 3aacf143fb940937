package rest

import (
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
)

// Optional is a field of a PATCH request that tells null, which clears the value, from an absent field, which leaves it.
type Optional[T any] struct {
	given bool
	value T
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *Optional[T]) UnmarshalJSON(raw []byte) error {
	o.given = true
	return json.Unmarshal(raw, &o.value)
}

// Schema implements huma.SchemaProvider.
func (Optional[T]) Schema(registry huma.Registry) *huma.Schema {
	schema := huma.SchemaFromType(registry, reflect.TypeFor[T]())
	schema.Nullable = true
	return schema
}

// Get returns the value, and whether the field was given.
func (o Optional[T]) Get() (value T, given bool) { return o.value, o.given }

// Pointer returns the value, or nil if the field is absent.
func (o Optional[T]) Pointer() *T {
	if !o.given {
		return nil
	}
	return &o.value
}
