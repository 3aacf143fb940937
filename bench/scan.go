package main

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"
)

const (
	owners, invoicesOfADebtor = 200, 50
	overdueOneIn              = 20
	scanDate                  = "2024-07-01"
)

// receivable returns the cells of the nth. What is not overdue on scanDate is not due for another month.
func receivable(n int) []any {
	days, debtor := 30+n%60, n/invoicesOfADebtor
	if n%overdueOneIn == 0 {
		days = -1 - n/overdueOneIn%120
	}
	due := time.Date(2024, 7, 1+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	return []any{fmt.Sprintf("INV%08d", n), fmt.Sprint("客户", debtor), 100 + n%9000, due, fmt.Sprint("S", debtor%owners)}
}

// measureScan has a server of its own, so that the peak of memory is that of the receivables alone.
func (b *bench) measureScan() (err error) {
	server, err := startServer(b.server.binary, filepath.Join(b.dir, "receivables"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.stop()) }()
	if err := server.loadReceivables(b.rows, b.gateway.url+"/hook"); err != nil {
		return err
	}
	baseline, err := b.plainReceivables()
	if err != nil {
		return err
	}
	defer baseline.Close()

	var scans, reads []float64
	first, _ := time.Parse(time.DateOnly, scanDate)
	for i := range 3 { // Each date is new, so each scan enters every overdue receivable.
		started := time.Now()
		scan, err := server.call("POST", "/receivables/scans?wait=true", object{"business_date": first.AddDate(0, 0, i).Format(time.DateOnly)})
		if overdue := (b.rows + overdueOneIn - 1) / overdueOneIn; err != nil || scan["item_count"] != float64(overdue) {
			return errors.Join(err, fmt.Errorf("of %d overdue, the scan ended as %v", overdue, scan))
		}
		scans = append(scans, float64(time.Since(started).Milliseconds()))
		if err := server.awaitDigests(); err != nil {
			return err
		}
		started = time.Now()
		if err := readReceivables(baseline); err != nil {
			return err
		}
		reads = append(reads, time.Since(started).Seconds()*1000)
	}
	slices.Sort(scans)
	slices.Sort(reads)
	fmt.Printf("%-28s %11.0f ms %11.0f ms %8.2f\n", "scan of receivables", scans[1], reads[1], scans[1]/reads[1])
	server.printMemory("peak memory of their server", "VmHWM")
	return nil
}

func (s *server) loadReceivables(rows int, hook string) error {
	staff, invoices := []byte("code,name\n"), []byte("number,customer,amount,due_date,owner\n")
	for i := range owners {
		staff = fmt.Appendf(staff, "S%d,业务员%d\n", i, i)
	}
	for n := range rows {
		invoices = fmt.Appendf(invoices, "%s,%s,%d,%s,%s\n", receivable(n)...)
	}
	if _, err := s.call("POST", "/imports?kind=staff&wait=true", bytes.NewReader(staff)); err != nil {
		return err
	}
	started := time.Now()
	report, err := s.call("POST", "/imports?kind=receivables&wait=true", bytes.NewReader(invoices))
	if err != nil || report["created"] != float64(rows) {
		return errors.Join(err, fmt.Errorf("the import ended as %v", report))
	}
	fmt.Printf("%-28s %12.0f/s\n", "import of receivables", float64(rows)/time.Since(started).Seconds())
	channel, err := s.call("POST", "/channels", object{
		"name": "hook", "kind": "webhook", "config": object{"url": hook, "secret": hookSecret},
	})
	if err == nil {
		_, err = s.call("PATCH", "/receivables/policy", object{"channel_ids": []any{channel["id"]}})
	}
	return err
}

func (s *server) awaitDigests() error {
	for range 600 {
		unsent, err := s.call("GET", "/receivables/digests?limit=1000", nil)
		if err != nil || !slices.ContainsFunc(unsent["items"].([]any), func(digest any) bool { return digest.(object)["state"] != "sent" }) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return errors.New("the digests are not all sent after a minute")
}

func (b *bench) plainReceivables() (*sql.DB, error) {
	database, err := b.openBaseline()
	if err != nil {
		return nil, err
	}
	if _, err := database.Exec("CREATE TABLE receivables (number TEXT, customer TEXT, amount INTEGER, due_date TEXT, owner TEXT)"); err != nil {
		return nil, err
	}
	_, err = fill(database, "INSERT INTO receivables VALUES (?, ?, ?, ?, ?)", b.rows, receivable)
	return database, err
}

func readReceivables(database *sql.DB) error {
	rows, err := database.Query("SELECT number, customer, amount, due_date, owner FROM receivables")
	if err != nil {
		return err
	}
	defer rows.Close()
	var number, customer, due, owner string
	var amount int64
	for err == nil && rows.Next() {
		err = rows.Scan(&number, &customer, &amount, &due, &owner)
	}
	return errors.Join(err, rows.Err())
}
