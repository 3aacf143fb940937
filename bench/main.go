// Command bench measures the built binary against a gateway in another process. Each figure stands beside a baseline
// from the same run, because only the ratios carry over to another machine.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
)

const idleFor = 5 * time.Second

type bench struct {
	binary, dir     string
	rows, campaigns int
	only, on        []string
	onStack         bool
	server          *server
	gateway         *gateway
	mysql           *mysqlServer
}

func main() {
	var b bench
	all := namesOf(slices.Concat(underTraffic, atSize))
	only := flag.String("only", strings.Join(all[:len(all)-1], ","), "the measures to take")
	on := flag.String("on", "sqlite,mysql", "the databases for the figures that are taken on both")
	asGateway := flag.Bool("gateway", false, "be the gateway")
	relayTo := flag.String("relay", "", "be a relay to this address")
	delay := flag.Duration("delay", 0, "how long the relay holds each request back")
	flag.StringVar(&b.binary, "binary", "bin/hongyan", "the binary to measure")
	flag.BoolVar(&b.onStack, "on-stack", false, "only send, on three nodes with the back ends that HONGYAN_* variables name")
	flag.IntVar(&b.rows, "rows", 1_000_000, "how many customers")
	flag.IntVar(&b.campaigns, "campaigns", 10, "how many campaigns to send, one message a call")
	flag.Parse()
	b.only, b.on = strings.Split(*only, ","), strings.Split(*on, ",")

	err := errors.Join(checkNames(b.only, all), checkNames(b.on, []string{"sqlite", "mysql"}))
	switch {
	case *asGateway:
		err = serveGateway()
	case *relayTo != "":
		err = serveRelay(*relayTo, *delay)
	case err == nil:
		err = b.run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run() (err error) {
	if b.dir, err = os.MkdirTemp("", "hongyan-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.gateway, err = startGateway(); err != nil {
		return err
	}
	defer b.gateway.stop()
	if b.onStack {
		return b.onFreshServer(b.rows, (*bench).sendOnStack)
	}
	fmt.Printf("%d cores, %s\n", runtime.NumCPU(), runtime.Version())
	if b.wantsAny(underTraffic...) {
		err = b.runUnderTraffic()
	}
	if err == nil && b.wantsAny(atSize...) {
		err = b.onFreshServer(b.rows, (*bench).runAtSize)
	}
	return err
}

// runUnderTraffic goes on after a measure that fails, since the next has other servers.
func (b *bench) runUnderTraffic() (err error) {
	b.mysql = &mysqlServer{}
	defer b.mysql.stop()
	printHeading(fmt.Sprint(b.scaled(trafficMessages), " messages"))
	for _, m := range underTraffic {
		if !b.wantsAny(m) {
			continue
		}
		if failed := m.take(b); failed != nil {
			printFigure(m.names, "FAILED", "", "", "")
			err = errors.Join(err, fmt.Errorf("%s: %w", m.names, failed))
		}
	}
	return err
}

// runAtSize imports beside any measure but memory, since they need its customers.
func (b *bench) runAtSize() error {
	fmt.Printf("\n%-28s %14s %14s %8s\n", fmt.Sprint(b.rows, " customers"), "Hongyan", "baseline", "ratio")
	time.Sleep(idleFor)
	b.server.printMemory("memory when idle", "VmRSS")
	b.server.printMemory("  of that, the program file", "RssFile")
	for i, m := range atSize {
		if i == 0 && !slices.Equal(b.only, []string{"memory"}) || b.wantsAny(m) {
			if err := m.take(b); err != nil {
				return fmt.Errorf("%s: %w", m.names, err)
			}
		}
	}
	b.server.printMemory("peak memory", "VmHWM")
	return nil
}
