package page

import "slices"

// rowsPerScan is how many rows are read at a time once some have been passed over.
const rowsPerScan = 1000

// Filter narrows a query for Read by a test that the database cannot make. Its pages are still full, and have a next
// one only if that has an item.
func Filter[T, K any](keep func(T) bool, key func(T) K, query func(after K, limit int) ([]T, error)) func(K, int) ([]T, error) {
	return func(after K, limit int) (kept []T, _ error) {
		for size := limit; ; size = max(limit, rowsPerScan) {
			rows, err := query(after, size)
			if err != nil || len(rows) == 0 {
				return kept, err
			}
			last := len(rows) < size
			after = key(rows[len(rows)-1])
			if kept = append(kept, slices.DeleteFunc(rows, func(row T) bool { return !keep(row) })...); last || len(kept) >= limit {
				return kept[:min(len(kept), limit)], nil
			}
		}
	}
}
