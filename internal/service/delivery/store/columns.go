package store

// columnList pairs each column, or SQL expression, with the field of a T that holds it. Unlike db.Mapping it serves
// joins, and it allocates nothing beyond the slice of pointers, so it suits the rows that every round of sending reads.
type columnList[T any] []struct {
	name  string
	field func(*T) any
}

func (l columnList[T]) names() []string {
	names := make([]string, len(l))
	for i, column := range l {
		names[i] = column.name
	}
	return names
}

// sql returns the list as it follows SELECT.
func (l columnList[T]) sql() string { return joined(l.names()) }

// fields returns the pointers to scan a row into, or to write it from.
func (l columnList[T]) fields(row *T) []any { return l.appendFields(make([]any, 0, len(l)), row) }

func (l columnList[T]) appendFields(fields []any, row *T) []any {
	for _, column := range l {
		fields = append(fields, column.field(row))
	}
	return fields
}
