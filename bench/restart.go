package main

import (
	"errors"
	"fmt"
	"time"
)

const (
	// listmonk counts so many customers in that time.
	countedCustomers = 200_000
	firstCountDelay  = 75 * time.Millisecond
)

// measureFirstCount counts a few seconds after a restart, as the first person to open the console does.
func (b *bench) measureFirstCount() error {
	return b.onSQLite(min(b.rows, countedCustomers), func(b *bench) error {
		_, err := b.importCustomers()
		setup := steps{err}
		setup.call(b.server, "POST", "/segments", object{"name": "bench", "rule": rule})
		want := setup.call(b.server, "POST", "/segments/preview", object{"rule": rule})["count"]
		if err := errors.Join(setup.err, b.server.restart()); err != nil {
			return err
		}
		time.Sleep(idleFor)
		first, warm, err := timeRuns(func() error {
			counted, err := b.server.call("POST", "/segments/preview", object{"rule": rule})
			if err == nil && counted["count"] != want {
				err = fmt.Errorf("the rule matches %v, and matched %v before the restart", counted["count"], want)
			}
			return err
		})
		if err == nil {
			printDelay(fmt.Sprintf("the first count of %d, %s after a start", b.rows, idleFor), fromMilliseconds(first), fromMilliseconds(warm), firstCountDelay)
		}
		return err
	})
}
