// Package xslices has what the standard slices package lacks.
package xslices

// Map converts each item. Its result is never nil, so it is encoded as a JSON array.
func Map[T, U any](from []T, convert func(T) U) []U {
	to := make([]U, len(from))
	for i, item := range from {
		to[i] = convert(item)
	}
	return to
}
