package main

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// It is MySQL's default. The server lets root have one more, which is the bench's own.
	maxConnections = 151
	callersOfANode = 128
	loadTime       = 20 * time.Second
)

// With busyReads these reach the database of every service.
var otherServicesReads = []string{"/jobs", "/receivables", "/receivables/aging", "/assets", "/alerts", "/audit?limit=50"}

// measureConnections loads three nodes on a MySQL with its default number of connections.
func (b *bench) measureConnections() (err error) {
	if err := b.mysql.exec("SET @usual = @@max_connections", fmt.Sprint("SET GLOBAL max_connections = ", maxConnections), "FLUSH STATUS"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.mysql.exec("SET GLOBAL max_connections = @usual")) }()
	return b.onMySQL(time.Millisecond, b.scaled(trafficMessages/5), func(b *bench) error {
		draft, _, err := b.importAndDraft(b.gateway.channelTo("/send", 1))
		sender, shopErr := b.server.newShop(b.gateway.channelTo("/codes", 1))
		if err := errors.Join(err, shopErr, b.server.raiseLimits()); err != nil {
			return err
		}
		// The first node starts again with the others, so that all three are seen at their start.
		if err := b.server.restart(); err != nil {
			return err
		}
		return b.onNodes(stackNodes, func(nodes []*server) error { return b.loadNodes(nodes, draft, sender) })
	})
}

func (b *bench) loadNodes(nodes []*server, draft object, sender shop) error {
	atStart, startErr := b.mysql.counter("Threads_connected")
	path, err := b.server.launch(draft)
	if err := errors.Join(startErr, err, b.mysql.exec("FLUSH STATUS")); err != nil {
		return err
	}
	statuses, codes, err := b.callEveryService(nodes, sender)
	if err != nil {
		return err
	}
	peak, peakErr := b.mysql.counter("Max_used_connections")
	refused, err := b.mysql.counter("Connection_errors_max_connections")
	if err := errors.Join(peakErr, err); err != nil {
		return err
	}
	limit, answered := fmt.Sprint(maxConnections), fmt.Sprint(statuses[http.StatusOK], " ok")
	printFigure("connections of three nodes, at their start", fmt.Sprint(atStart-1), limit, "", verdict("they fit", atStart-1 < maxConnections))
	printFigure("  at the peak of a load", fmt.Sprint(peak-1), limit, "", verdict("MySQL refuses none", refused == 0))
	failed := statuses[http.StatusInternalServerError]
	printFigure("  answers of 500", fmt.Sprint(failed), answered, "", verdict("none", failed == 0))
	printFigure("  answers of 503", fmt.Sprint(statuses[http.StatusServiceUnavailable]), answered, "", "")

	time.Sleep(b.period(settleTime)) // The nodes give back the connections of the load.
	_, campaignErr := b.server.follow(path, hasEnded)
	_, codesErr := b.gateway.codeDelays(codes)
	return errors.Join(campaignErr, codesErr, b.gateway.awaitTaken(b.rows))
}

// callEveryService counts the answers by status, with every success as 200. One request in eight asks for a code.
func (b *bench) callEveryService(nodes []*server, sender shop) (statuses map[int]int, codes int, err error) {
	var counting sync.Mutex
	statuses = map[int]int{}
	reads, all, end := slices.Concat(busyReads, otherServicesReads), len(nodes)*callersOfANode, time.Now().Add(b.period(loadTime))
	err = inParallel(all, all, func(caller int) error {
		node := nodes[caller%len(nodes)]
		for n := caller; time.Now().Before(end); n++ {
			var err error
			isCode := n%8 == 0
			if isCode {
				err = shop{sender.through(node), sender.template}.askForCode()
			} else {
				_, err = b.server.through(node).call("GET", reads[n/8%len(reads)], nil)
			}
			status := http.StatusOK
			if err != nil {
				refused, _ := errors.AsType[refusal](err)
				status = refused.status
			}
			if !slices.Contains([]int{http.StatusOK, http.StatusInternalServerError, http.StatusServiceUnavailable}, status) {
				return err
			}
			counting.Lock()
			statuses[status]++
			if isCode && err == nil {
				codes++
			}
			counting.Unlock()
		}
		return nil
	})
	return statuses, codes, err
}
