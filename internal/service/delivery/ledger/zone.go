package ledger

import (
	"sync"
	"time"
)

// zones caches time zones by name, since time.LoadLocation would read the disk for every claim.
var zones sync.Map

// Zone returns a merchant's time zone. The name was validated when the merchant was created, and UTC is the fallback.
func Zone(name string) *time.Location {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return time.UTC
	}
	zones.Store(name, zone)
	return zone
}

func (b *Batch) localNow() time.Time { return b.Tx.Now.In(Zone(b.Timezone)) }
