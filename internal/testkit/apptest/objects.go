package apptest

import (
	"fmt"
	"strings"
)

// Object is a JSON object.
type Object = map[string]any

// Objects converts a JSON array of objects.
func Objects(array any) (objects []Object) {
	for _, item := range array.([]any) {
		objects = append(objects, item.(Object))
	}
	return objects
}

// Pluck returns one field of each item.
func Pluck(items []Object, field string) (values []any) {
	for _, item := range items {
		values = append(values, item[field])
	}
	return values
}

// IDs returns the ID of each item.
func IDs(items []Object) []any { return Pluck(items, "id") }

// Rows formats each item, which must be an Object, as the given fields with spaces between them.
func Rows[Item any](items []Item, fields ...string) (rows []string) {
	for _, item := range items {
		var cells []string
		for _, field := range fields {
			cells = append(cells, fmt.Sprint(any(item).(Object)[field]))
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return rows
}
