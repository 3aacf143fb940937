package main

import (
	"bufio"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	_ "modernc.org/sqlite" // The baselines use the product's own driver.
)

const (
	header = "phone,name,city,level,points,spend,last_order,tags"
	// The same three conditions, as a rule and as SQL.
	rule      = `city in ["上海", "北京"] && points >= 500 && last_order < date("2026-07-01")`
	ruleInSQL = `SELECT COUNT(*) FROM customers WHERE city IN ('上海', '北京') AND points >= 500 AND last_order < '2026-07-01'`

	rowsPerCommit = 10_000
)

var (
	cities = []string{"上海", "北京", "广州", "深圳", "杭州", "成都", "武汉", "西安", "南京", "重庆"}
	levels = []string{"普通", "银卡", "金卡", "钻石"}
	tags   = []string{"vip", "new", "vip|new", "app"}
)

// customer returns the cells of the customer who is nth by phone.
func customer(n int) []any {
	random := rand.New(rand.NewPCG(uint64(n), 1)) //nolint:gosec // The data must be the same in every run.
	return []any{
		fmt.Sprint(13_000_000_000 + n*97), fmt.Sprint("会员", n), cities[random.IntN(len(cities))], levels[random.IntN(len(levels))],
		random.IntN(2000), float64(random.IntN(1_000_000)) / 100,
		time.Date(2026, 1, 1+random.IntN(360), 0, 0, 0, 0, time.UTC).Format(time.DateOnly), tags[random.IntN(len(tags))],
	}
}

// measureImport makes its last run on the server that the other measures use.
func (b *bench) measureImport() error {
	var runs []rates
	once := func(on *bench) error {
		importing, err := on.importCustomers()
		if err != nil {
			return err
		}
		inserting, err := on.insertSorted()
		runs = append(runs, rates{float64(b.rows) / importing.Seconds(), float64(b.rows) / inserting.Seconds()})
		return err
	}
	var err error
	if b.wants("import") {
		err = errors.Join(b.onFreshServer(b.rows, once), b.onFreshServer(b.rows, once))
	}
	if err := errors.Join(err, once(b)); err != nil {
		return err
	}
	printMedian("import", runs)
	return nil
}

func (b *bench) importCustomers() (time.Duration, error) {
	file, err := os.CreateTemp(b.dir, "customers")
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, header)
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(b.rows) { //nolint:gosec // As above.
		fmt.Fprintf(out, "%s,%s,%s,%s,%d,%.2f,%s,%s\n", customer(n)...)
	}
	flushed := out.Flush()
	if _, err := file.Seek(0, 0); errors.Join(flushed, err) != nil {
		return 0, errors.Join(flushed, err)
	}

	started := time.Now()
	report, err := b.server.call("POST", "/imports?kind=customers&wait=true", file)
	if err != nil || report["created"] != float64(b.rows) {
		return 0, errors.Join(err, fmt.Errorf("the import ended as %v", report))
	}
	return time.Since(started), nil
}

func (b *bench) openBaseline() (*sql.DB, error) {
	return sql.Open("sqlite", filepath.Join(b.dir, "baseline.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
}

// insertSorted puts the same rows, in phone order, into one indexed table. Making the rows is not timed.
func (b *bench) insertSorted() (spent time.Duration, err error) {
	database, err := b.openBaseline()
	if err != nil {
		return 0, err
	}
	defer database.Close()
	_, err = database.Exec(`CREATE TABLE customers (phone TEXT UNIQUE, name TEXT, city TEXT, level TEXT, points INTEGER, spend REAL,
		last_order TEXT, tags TEXT)`)
	if err != nil {
		return 0, err
	}
	return fill(database, "INSERT INTO customers VALUES (?, ?, ?, ?, ?, ?, ?, ?)", b.rows, customer)
}

// fill returns the time that the inserts took.
func fill(database *sql.DB, statement string, count int, row func(int) []any) (spent time.Duration, err error) {
	for first := 0; first < count && err == nil; first += rowsPerCommit {
		rows := make([][]any, min(rowsPerCommit, count-first))
		for i := range rows {
			rows[i] = row(first + i)
		}
		started := time.Now()
		err = insertRows(database, statement, rows)
		spent += time.Since(started)
	}
	return spent, err
}

func insertRows(database *sql.DB, statement string, rows [][]any) error {
	tx, err := database.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	insert, err := tx.Prepare(statement)
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, row := range rows {
		if _, err := insert.Exec(row...); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (b *bench) measureCount() error {
	database, err := b.openBaseline()
	if err != nil {
		return err
	}
	defer database.Close()
	var counted, expected float64
	_, warm, err := timeRuns(func() error {
		answer, err := b.server.call("POST", "/segments/preview", object{"rule": rule})
		counted, _ = answer["count"].(float64)
		return err
	})
	_, baseline, baselineErr := timeRuns(func() error { return database.QueryRow(ruleInSQL).Scan(&expected) })
	if err := errors.Join(err, baselineErr); err != nil || counted != expected {
		return errors.Join(err, fmt.Errorf("the rule matches %.0f, and the SQL %.0f", counted, expected))
	}
	fmt.Printf("%-28s %11.1f ms %11.1f ms %8.2f\n", "count, warm", warm, baseline, baseline/warm)
	return nil
}

// timeRuns returns the milliseconds of the first run, and the median of those after it.
func timeRuns(run func() error) (first, median float64, err error) {
	times := make([]float64, 8)
	for i := range times {
		started := time.Now()
		if err := run(); err != nil {
			return 0, 0, err
		}
		times[i] = time.Since(started).Seconds() * 1000
	}
	slices.Sort(times[1:])
	return times[0], times[len(times)/2], nil
}
