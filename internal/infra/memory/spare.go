package memory

// ReserveSpare is Reserve for work that nobody has asked for yet. It takes only memory that is unused, also when the grant
// grows, so it neither waits nor evicts a cached value. It reports whether there was enough.
func (b *Budget) ReserveSpare(need Need) (g *Grant, found bool) {
	b.update(func() {
		found = len(b.waiting) == 0 && b.hasSpare(need.Bytes)
		if found {
			g = &Grant{budget: b, need: need, spare: true}
			b.working = append(b.working, g)
		}
	})
	return g, found
}

// hasSpare goes by the setting and not by the size, since only that much may be cached.
func (b *Budget) hasSpare(bytes int64) bool {
	return b.held(anyWork)+b.cacheBytes+bytes <= b.setting()
}
