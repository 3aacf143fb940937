package page

import "slices"

// rowsPerScan is the minimum size of each query after the first, when rows have been filtered out.
const rowsPerScan = 1000

// Filter wraps a query for Read with a predicate that the database cannot evaluate. It queries until it has enough
// rows, so pages are still full, and a page has a next cursor only if another item follows.
func Filter[T, K any](keep func(T) bool, key func(T) K, query func(after K, limit int) ([]T, error)) func(K, int) ([]T, error) {
	return func(after K, limit int) (kept []T, _ error) {
		for size := limit; ; size = max(limit, rowsPerScan) {
			rows, err := query(after, size)
			if err != nil || len(rows) == 0 {
				return kept, err
			}
			last := len(rows) < size
			after = key(rows[len(rows)-1])
			kept = append(kept, slices.DeleteFunc(rows, func(row T) bool { return !keep(row) })...)
			if last || len(kept) >= limit {
				return kept[:min(len(kept), limit)], nil
			}
		}
	}
}
