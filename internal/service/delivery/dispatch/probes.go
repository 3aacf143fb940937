package dispatch

import (
	"slices"
	"time"
)

const (
	// While manyFailing channels are failing on a node, the bulk lane's probes take turns, one in each bulkProbeInterval.
	// They then cost the same however many fail. Codes and notices keep the usual pauses.
	manyFailing       = 40
	bulkProbeInterval = 250 * time.Millisecond
	// A channel whose pause is at most maxBriefPause may have had only a hiccup, and does not wait for a turn.
	maxBriefPause = 2 * minFaultPause
	// hurriedProbes is how many channels are probed at once for each that has recovered, since they often share a gateway.
	hurriedProbes = 2
)

// deferBulkProbe sets when the bulk lane may next probe a channel, after a call of that lane has begun a pause. The caller
// holds the mutex.
func (d *Dispatcher) deferBulkProbe(b *breaker, pause time.Duration, now time.Time) {
	b.nextBulkProbeAt = b.nextProbeAt
	b.hurried = false
	failing := 0
	for _, other := range d.breakers {
		if other.open && now.Sub(other.nextBulkProbeAt) < time.Minute { // Others have nothing to send.
			failing++
		}
	}
	if failing < manyFailing || pause <= maxBriefPause {
		return
	}
	if d.lastBulkProbeAt.Before(now) {
		d.lastBulkProbeAt = now
	}
	// A turn that was given out may go unused, so no channel waits longer than one turn for each that is failing.
	d.lastBulkProbeAt = earlier(d.lastBulkProbeAt.Add(bulkProbeInterval), now.Add(time.Duration(failing)*bulkProbeInterval))
	b.nextBulkProbeAt = d.lastBulkProbeAt
}

// hurryBulkProbes wakes the batches of a channel that has recovered while its bulk probe was deferred, and ends the wait
// of the channels whose turns are furthest away. The caller holds the mutex.
func (d *Dispatcher) hurryBulkProbes(recovered *breaker) {
	recovered.nextBulkProbeAt = time.Time{}
	d.scheduler.wakeMerchant(recovered.owner)
	var deferred []*breaker
	for _, b := range d.breakers {
		if b.defersBulk() && !b.hurried {
			deferred = append(deferred, b)
		}
	}
	slices.SortFunc(deferred, func(a, b *breaker) int { return b.nextBulkProbeAt.Compare(a.nextBulkProbeAt) })
	for _, b := range deferred[:min(hurriedProbes, len(deferred))] {
		b.hurried = true
		d.scheduler.wakeMerchant(b.owner)
	}
}

// releaseProbes ends a round's reservations. If it sent no probe, the batches that it kept from probing get a turn. The
// caller holds the mutex.
func (d *Dispatcher) releaseProbes(a *assignment) {
	for _, b := range a.probed {
		b.prober = nil
		if b.probeRefused && !b.probing {
			room := d.scheduler.room(b.channel)
			room.freed = d.scheduler.tick()
			room.fullUntil = time.Time{}
		}
		b.probeRefused = false
	}
}
