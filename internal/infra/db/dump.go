package db

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

// One transaction of a load ends at whichever of these it reaches first.
const (
	rowsPerLoad  = 16384
	bytesPerLoad = 4 << 20
)

// Dump is a service's database as it was at one moment.
type Dump struct {
	Service string
	// Version is the schema that the tables follow.
	Version int64
	// Newer is set if a later release has migrated the database further. What that release added is not in the dump.
	Newer  bool
	Tables []Table

	snapshot Querier
	mysql    bool
}

// DumpAll begins a snapshot of each location, in order and back to back, and holds them all until read returns.
func DumpAll(ctx context.Context, locations []Location, read func([]Dump) error) error {
	dumps := make([]Dump, len(locations))
	layouts := make([]Layouts, len(locations))
	databases := make([]*DB, len(locations))
	begin := func(i int, next func() error) error {
		return databases[i].Snapshot(ctx, func(q Querier) error {
			stored, err := Get[int64](ctx, q, "SELECT MAX(version_id) FROM "+locations[i].migrationsTable())
			if err != nil {
				return fmt.Errorf("read the %s schema's version: %w", locations[i].Service, err)
			}
			version := min(stored, layouts[i].Newest())
			dumps[i] = Dump{
				Service: locations[i].Service, Version: version, Newer: stored > version, Tables: layouts[i][version],
				snapshot: q, mysql: locations[i].URL != "",
			}
			return next()
		})
	}
	prepare := func(i int, next func() error) (err error) {
		layouts[i], err = locations[i].Layouts(ctx)
		if err != nil {
			return err
		}
		return locations[i].withDB(func(database *DB) error {
			databases[i] = database
			return next()
		})
	}
	return nest(0, len(locations), prepare, func() error {
		return nest(0, len(locations), begin, func() error { return read(dumps) })
	})
}

// nest runs each step inside the one before it, and innermost inside the last.
func nest(from, steps int, step func(i int, next func() error) error, innermost func() error) error {
	if from == steps {
		return innermost()
	}
	return step(from, func() error { return nest(from+1, steps, step, innermost) })
}

// Write streams one of the Tables, in a form that Load reads on either kind of database, and returns how many rows it has.
func (d Dump) Write(ctx context.Context, table Table, to io.Writer) (rows int64, err error) {
	out := bufio.NewWriterSize(to, 64<<10)
	values, into := make([]any, len(table.Columns)), make([]any, len(table.Columns))
	for i := range values {
		into[i] = &values[i]
	}
	var encoded []byte
	err = Each(ctx, d.snapshot, func(row Row) error {
		if err := row.Scan(into...); err != nil {
			return err
		}
		encoded = encoded[:0]
		for i, value := range values {
			if text, isBytes := value.([]byte); isBytes && d.mysql && !table.binary[i] { // MySQL's driver returns text as bytes.
				value = string(text)
			}
			encoded, err = appendValue(encoded, value)
			if err != nil {
				return fmt.Errorf("%s: %w", table.Columns[i], err)
			}
		}
		rows++
		_, err := out.Write(encoded)
		return err
	}, "SELECT "+strings.Join(table.Columns, ", ")+" FROM "+table.Name)
	return rows, errors.Join(err, out.Flush())
}

// Load replaces a table's rows with those that Dump.Write wrote, in many transactions, and checks their number. The
// table's names become SQL, so they must be from Layouts.
func (d *DB) Load(ctx context.Context, table Table, from io.Reader) error {
	if _, err := d.Exec(ctx, "DELETE FROM "+table.Name); err != nil { // A migration may have put rows there.
		return err
	}
	in := bufio.NewReaderSize(from, 64<<10)
	var values []any
	for {
		var err error
		values, err = readRows(in, len(table.Columns), values[:0])
		if err != nil {
			return err
		}
		if len(values) == 0 {
			break
		}
		err = d.Write(ctx, func(tx *Tx) error {
			return tx.Insert(ctx, Insert{Table: table.Name, Columns: table.Columns}, values...)
		})
		if err != nil {
			return err
		}
	}
	loaded, err := Get[int64](ctx, d, "SELECT COUNT(*) FROM "+table.Name)
	if err != nil {
		return fmt.Errorf("count the loaded rows: %w", err)
	}
	if loaded != table.Rows {
		return fmt.Errorf("it has %d rows and should have %d", loaded, table.Rows)
	}
	return nil
}

// CopyTo loads every table into another database, and returns how many rows it has counted on both sides.
func (d Dump) CopyTo(ctx context.Context, location Location) (rows int64, err error) {
	if d.Newer {
		return 0, errors.New("a later release has migrated it, and only that one can copy all of it")
	}
	target, err := Open(ctx, location.Source, location.UpTo(d.Version))
	if err != nil {
		return 0, err
	}
	defer target.Close()
	for _, table := range d.Tables {
		table.Rows, err = Get[int64](ctx, d.snapshot, "SELECT COUNT(*) FROM "+table.Name)
		if err != nil {
			return 0, fmt.Errorf("count the rows of %s: %w", table.Name, err)
		}
		content, writer := io.Pipe()
		var feeding sync.WaitGroup
		feeding.Go(func() {
			_, err := d.Write(ctx, table, writer)
			_ = writer.CloseWithError(err)
		})
		err := target.Load(ctx, table, content)
		_ = content.Close()
		feeding.Wait()
		if err != nil {
			return 0, fmt.Errorf("%s: %w", table.Name, err)
		}
		rows += table.Rows
	}
	return rows, nil
}

// readRows appends the values for one transaction. At the end of the input it appends nothing.
func readRows(in *bufio.Reader, width int, values []any) ([]any, error) {
	for size := 0; len(values) < rowsPerLoad*width && size < bytesPerLoad; {
		if _, err := in.Peek(1); errors.Is(err, io.EOF) {
			break
		}
		for range width {
			value, length, err := readValue(in)
			if err != nil {
				return nil, fmt.Errorf("a row cannot be read: %w", err)
			}
			values = append(values, value)
			size += length
		}
	}
	return values, nil
}
