package imports

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

// A file of staff is held in memory and stored in one transaction.
const (
	maxStaffRows  = 2 * books.MaxStaff
	maxStaffBytes = 16 << 20
)

var (
	errStaffFile = problem.Define(problem.Invalid, "too_many_rows", "a file of staff may have at most %d rows and %d MB", "员工文件不得超过 %d 行、%d MB")

	roleNames = map[string]string{
		"销售": team.Sales, "销售员": team.Sales, "业务员": team.Sales, "经理": team.Manager, "主管": team.Manager, "财务": team.Finance, "法务": team.Legal,
	}
)

// staffFile is a file of staff, and what it does to the merchant's.
type staffFile struct {
	columns
	rows            []sheet.Row
	skipped, hidden int

	counts   store.ImportProgress
	changed  []store.Person
	rejected []sheet.Row
}

func (r *run) importStaff(ctx context.Context, content io.ReaderAt) error {
	list, err := r.readStaff(ctx, content)
	if err != nil {
		return err
	}
	m := r.job.Options.Merchant
	if r.job.Options.DryRun || r.job.Writing { // An earlier attempt stored all the staff, and only its rejects are lost.
		err = list.plan(ctx, r.db, m)
	} else {
		err = r.write(ctx, func(t writeTx) error {
			if err := list.plan(ctx, t.tx, m); err != nil {
				return err
			}
			*t.progress = list.counts
			return store.SaveStaff(ctx, t.tx, m.ID, list.changed...)
		})
	}
	if err != nil {
		return err
	}
	for _, row := range list.rejected {
		if err := r.rejects.Add(row, row.Fault); err != nil {
			return err
		}
	}
	if r.job.Options.DryRun {
		return r.saveReport(ctx, list.counts, r.rejects)
	}
	return r.claim.SaveRejects(ctx, r.rejects, r.progress.Rejected)
}

func (r *run) readStaff(ctx context.Context, content io.ReaderAt) (*staffFile, error) {
	region := roster.Region(r.job.Options.Merchant.Region)
	table, err := r.open(ctx, content, func(cell string) bool { return strings.Contains(cell, "@") || region.IsPhone(cell) })
	if err != nil {
		return nil, err
	}
	defer table.Close()
	c, columnsErr := r.assignColumns(table)
	countries := findCountries(c, table, region)
	if err := cmp.Or(r.saveLayout(ctx, table, c, nil), columnsErr, c.require(codeField)); err != nil {
		return nil, err
	}
	list := &staffFile{columns: c}
	for size := 0; ; {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			list.skipped += table.Skipped
			list.hidden = table.HiddenRows
			return list, nil
		}
		if err != nil {
			return nil, err
		}
		filled := slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return cell == "" })
		if row.Fault == nil && (totalLabel.MatchString(filled[0]) || strings.ContainsAny(filled[0], ":：") && c.cell(row.Cells, nameField) == "") {
			list.skipped++
			continue
		}
		row.Fault = cmp.Or(row.Fault, c.leaverIn(row.Cells))
		if row.Fault == nil {
			if err := c.readPhone(&row, countries); err != nil {
				return nil, err
			}
		}
		list.rows = append(list.rows, row)
		size += len(strings.Join(row.Cells, ","))
		if r.claim.RowsRead.Add(1) > maxStaffRows || size > maxStaffBytes {
			return nil, errStaffFile.New(maxStaffRows, maxStaffBytes>>20)
		}
	}
}

// plan refuses the whole file if it would make too many staff, or a circle of supervisors.
func (l *staffFile) plan(ctx context.Context, q db.Querier, m store.Merchant) error {
	before, err := store.Staff(ctx, q, m.ID)
	if err != nil {
		return err
	}
	l.counts = store.ImportProgress{Skipped: l.skipped, HiddenRows: l.hidden}
	l.changed, l.rejected = nil, nil
	staff := slices.Clone(before)
	places, seen := map[string]int{}, map[int]bool{}
	for at, person := range staff {
		places[field.Key(person.Code)] = at
	}
	for _, row := range l.rows {
		code := identifier(textOrBlank(l.cell(row.Cells, codeField)))
		person := store.Person{ID: ident.New(), Code: code}
		at, known := places[field.Key(code)]
		if known {
			person = staff[at]
		}
		l.overlay(&person, row.Cells)
		row.Fault = cmp.Or(row.Fault, problem.From(books.CheckPerson(&person, m.Region)))
		switch {
		case row.Fault != nil:
			l.counts.Rejected++
			l.rejected = append(l.rejected, row)
			continue
		case !known:
			l.counts.Created++
			at = len(staff)
			staff = append(staff, person)
		case seen[at]:
			l.counts.Duplicates++
		default:
			l.counts.Updated++
		}
		staff[at] = person
		places[field.Key(code)] = at
		seen[at] = true
	}
	everyone := team.Of(staff)
	for _, at := range slices.Sorted(maps.Keys(seen)) {
		if supervisor := everyone.Named(staff[at].SupervisorCode); supervisor != nil { // A file may give the name.
			staff[at].SupervisorCode = supervisor.Code
		}
		if at >= len(before) || !reflect.DeepEqual(staff[at], before[at]) {
			l.changed = append(l.changed, staff[at])
		}
	}
	return books.CheckStaff(staff)
}

// overlay gives a person what a row's cells hold. A blank one erases nothing.
func (l *staffFile) overlay(p *store.Person, cells []string) {
	text := func(name string) string { return identifier(textOrBlank(l.cell(cells, name))) }
	p.Name, p.SupervisorCode = cmp.Or(text(nameField), p.Name), cmp.Or(text(supervisorField), p.SupervisorCode)
	p.Role = cmp.Or(roleNames[text(roleField)], text(roleField), p.Role)
	addresses := map[string]string{}
	for _, kind := range books.AddressKinds() {
		addresses[kind] = cmp.Or(text(kind), p.Addresses[kind])
	}
	p.Addresses = addresses
}
