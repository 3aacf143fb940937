package memory

// Lane says for how long work may hold its memory. Slower lanes get less of the budget, so they never shut out a faster one.
type Lane int

// The lanes, the fastest first.
const (
	Request Lane = iota
	ShortJob
	LongJob
)

// share is what a lane and the slower ones may hold together: all of the budget, three quarters, or half.
func (b *Budget) share(lane Lane) int64 {
	const quarters = 4
	return b.Size() * int64(quarters-lane) / quarters
}

// next returns the waiter to admit next: of those within their shares, the first whose merchant holds the least. No
// other waiter may pass it, so large needs are met too.
func (b *Budget) next() (next *Grant) {
	var least int64
	jobsWait := false
	for _, g := range b.waiting {
		isJob := g.need.Lane != Request
		if isJob && jobsWait {
			continue
		}
		jobsWait = jobsWait || g.need.Alone // Otherwise jobs that overlap could keep it waiting for ever.
		if !b.withinShares(g.need) {
			continue
		}
		held := b.held(func(other Need) bool { return other.Merchant == g.need.Merchant })
		if next == nil || held < least {
			next, least = g, held
		}
	}
	return next
}

// withinShares reports whether a need keeps to its lane's share, and its merchant to half of that. The first to use a
// share may exceed it.
func (b *Budget) withinShares(need Need) bool {
	within := func(share int64, counts func(Need) bool) bool {
		held := b.held(counts)
		return held == 0 || held+need.Bytes <= share
	}
	for lane := ShortJob; lane <= need.Lane; lane++ {
		if !within(b.share(lane), func(other Need) bool { return other.Lane >= lane }) {
			return false
		}
	}
	clashes := func(other Need) bool {
		return need.Lane != Request && other.Lane != Request && (need.Alone || other.Alone)
	}
	own := func(other Need) bool { return other.Lane == need.Lane && other.Merchant == need.Merchant }
	return b.held(clashes) == 0 && within(b.share(need.Lane)/2, own)
}
