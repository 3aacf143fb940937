package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	heavyMerchants = 4
	mostMegabytes  = 500
)

// heavyWork is one request that would take far more than the budget if nothing bounded it.
type heavyWork func(merchant *server) error

// measureMemory has four merchants send the heaviest files and rules at once, while a fifth sends codes. It fails on a
// wrong result, on any refusal but that of a busy server, and if the server's memory ever passes its bound.
func (b *bench) measureMemory() error {
	return b.onFreshServer(b.rows, func(b *bench) (err error) {
		merchants := make([]*server, heavyMerchants)
		for i := range merchants {
			if merchants[i], err = b.server.withNewMerchant(); err != nil {
				return err
			}
		}
		sendCodes, err := b.codeSender()
		if err != nil {
			return err
		}
		texts, customers := b.rows/4, b.rows/10
		book, wide := workbookOfTexts(texts), wideCustomers(customers)
		fmt.Printf("a workbook of %.1f MB with %d MB of shared text; %d customers with %d texts\n",
			float64(len(book))/1e6, texts*textLength/1e6, customers, wideAttributes)
		preview, importBook := previewOf(book), importOf(book, texts/textsPerRow, "&dry_run=true")
		// The columns of the narrower rule fit in the budget, but not those of two merchants.
		widest, narrower := countOf(wideAttributes, customers), countOf(wideAttributes/5, customers)
		for _, round := range []struct {
			name string
			work []heavyWork
		}{
			{"imports of 200 columns", []heavyWork{importOf(wide, customers, "")}},
			{"previews", []heavyWork{preview}},
			{"rules over 199 texts", []heavyWork{widest}},
			{"rules over 39 texts", []heavyWork{narrower}},
			{"all of these", []heavyWork{preview, importBook, widest, narrower}},
			{"imports of the workbook", []heavyWork{importOf(book, texts/textsPerRow, "")}},
		} {
			if err := b.underLoad(round.name, merchants, round.work, sendCodes); err != nil {
				return fmt.Errorf("%s: %w", round.name, err)
			}
		}
		return nil
	})
}

// underLoad has every merchant begin every piece of work at once.
func (b *bench) underLoad(name string, merchants []*server, work []heavyWork, sendCodes delaysDuring) error {
	var refused atomic.Int64
	began := time.Now()
	delays, err := sendCodes(func() error {
		var all errgroup.Group
		for _, merchant := range merchants {
			for _, do := range work {
				all.Go(func() error {
					err := do(merchant)
					if err != nil && strings.Contains(err.Error(), "code:memory_busy") {
						refused.Add(1)
						return nil
					}
					return err
				})
			}
		}
		return all.Wait()
	})
	if err != nil {
		return err
	}
	peak, err := b.server.megabytes("VmHWM")
	if err != nil {
		return err
	}
	fmt.Printf("%-28s %11d MB at most so far; %.0f s; %d of %d refused; %d codes", name, peak, time.Since(began).Seconds(),
		refused.Load(), len(merchants)*len(work), len(delays))
	if slices.Sort(delays); len(delays) > 0 {
		fmt.Printf(", p99 %d ms", delays[len(delays)*99/100].Milliseconds())
	}
	if fmt.Println(); peak >= mostMegabytes {
		return fmt.Errorf("the server took %d MB, and may take %d", peak, mostMegabytes)
	}
	return nil
}

func previewOf(file []byte) heavyWork {
	return func(merchant *server) error {
		preview, err := merchant.call("POST", "/imports/preview", bytes.NewReader(file))
		if err == nil && !strings.Contains(fmt.Sprint(preview["rows"]), fmt.Sprint(firstPhone)) {
			err = fmt.Errorf("the preview is %.500v", preview)
		}
		return err
	}
}

func importOf(file []byte, rows int, options string) heavyWork {
	return func(merchant *server) error {
		report, err := merchant.call("POST", "/imports?kind=customers&wait=true"+options, bytes.NewReader(file))
		if err == nil && (report["state"] != "done" || report["created"].(float64)+report["updated"].(float64) != float64(rows)) {
			err = fmt.Errorf("the import ended as %.500v", report)
		}
		return err
	}
}

// countOf reads so many texts of every customer, and matches one in ten.
func countOf(attributes, customers int) heavyWork {
	var terms []string
	for attribute := range attributes {
		terms = append(terms, fmt.Sprintf(`a%d endsWith "q"`, attribute))
	}
	return func(merchant *server) error {
		counted, err := merchant.call("POST", "/segments/preview", object{"rule": strings.Join(terms, " && ")})
		if want := (customers + 9) / 10; err == nil && counted["count"] != float64(want) {
			err = fmt.Errorf("the count is %v, and should be %d", counted["count"], want)
		}
		return err
	}
}
