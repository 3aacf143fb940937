// Command bench measures the built binary against a gateway in another process. Each figure stands beside a baseline
// from the same run, because only the ratios carry over to another machine.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// The measures, in the order they run. The import runs beside any but memory, since they need its customers. The last
// is so long that it runs only when asked for.
var measures = []string{"import", "count", "send", "batch", "pages", "reads", "codes", "jobs", "scan", "crowd", "scale", "memory", "stack", "search"}

const idleFor = 5 * time.Second

type bench struct {
	dir       string
	rows      int
	campaigns int
	only      []string
	onStack   bool
	server    *server
	gateway   *gateway
}

func main() {
	var b bench
	binary := flag.String("binary", "bin/hongyan", "the binary to measure")
	only := flag.String("only", strings.Join(measures[:len(measures)-1], ","), "the measures to take")
	asGateway := flag.Bool("gateway", false, "be the gateway")
	flag.BoolVar(&b.onStack, "on-stack", false, "only send, on three nodes with the back ends that HONGYAN_* variables name")
	flag.IntVar(&b.rows, "rows", 1_000_000, "how many customers")
	flag.IntVar(&b.campaigns, "campaigns", 10, "how many campaigns to send, one message a call")
	flag.Parse()
	b.only = strings.Split(*only, ",")

	run := func() error { return b.run(*binary) }
	if *asGateway {
		run = serveGateway
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(binary string) (err error) {
	for _, name := range b.only {
		if !slices.Contains(measures, name) {
			return fmt.Errorf("%q is no measure; there are %s", name, strings.Join(measures, ", "))
		}
	}
	if b.dir, err = os.MkdirTemp("", "hongyan-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.gateway, err = startGateway(); err != nil {
		return err
	}
	defer b.gateway.stop()
	if b.server, err = startServer(binary, filepath.Join(b.dir, "data")); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.server.stop()) }()

	if b.onStack {
		return b.sendOnStack()
	}
	fmt.Printf("%d customers, %d cores, %s\n\n%-28s %14s %14s %8s\n", b.rows, runtime.NumCPU(), runtime.Version(), "", "Hongyan", "baseline", "ratio")
	time.Sleep(idleFor)
	b.server.printMemory("memory when idle", "VmRSS")
	b.server.printMemory("  of that, the program file", "RssFile")
	for i, measure := range []func() error{
		b.measureImport, b.measureCount, b.measureSend, b.measureBatches, b.measurePages, b.measureReads, b.measureCodes, b.measureJobs, b.measureScan,
		b.measureCrowd, b.measureScale, b.measureMemory, b.measureStack, b.measureSearch,
	} {
		if i == 0 && !slices.Equal(b.only, []string{"memory"}) || slices.Contains(b.only, measures[i]) {
			if err := measure(); err != nil {
				return fmt.Errorf("%s: %w", measures[i], err)
			}
		}
	}
	b.server.printMemory("peak memory", "VmHWM")
	return nil
}

// onFreshServer takes a measure with so many customers on an empty server, and removes that again.
func (b *bench) onFreshServer(rows int, measure func(*bench) error) (err error) {
	fresh := *b
	fresh.rows, fresh.dir = rows, filepath.Join(b.dir, "fresh")
	defer os.RemoveAll(fresh.dir)
	if fresh.server, err = startServer(b.server.binary, filepath.Join(fresh.dir, "data")); err != nil {
		return err
	}
	return errors.Join(measure(&fresh), fresh.server.stop())
}
