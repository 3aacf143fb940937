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
	mostStaffRows  = 2 * books.MostStaff
	mostStaffBytes = 16 << 20
)

var (
	errStaffFile = problem.Define(problem.Invalid, "too_many_rows", "a file of staff may have at most %d rows and %d MB", "员工文件不得超过 %d 行、%d MB")

	roleNames = map[string]string{
		"销售": team.Sales, "销售员": team.Sales, "业务员": team.Sales, "经理": team.Manager, "主管": team.Manager, "财务": team.Finance, "法务": team.Legal,
	}
)

// roll is a file of staff, and what it does to the merchant's.
type roll struct {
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
	if r.job.Options.DryRun || r.job.Writing { // The worker before stored them all, and only its rejects are lost.
		err = list.plan(ctx, r.db, m)
	} else {
		err = r.change(ctx, func(t turn) error {
			if err := list.plan(ctx, t.tx, m); err != nil {
				return err
			}
			*t.progress = list.counts
			return store.SaveStaff(ctx, t.tx, m.ID, list.changed...)
		})
	}
	for _, row := range list.rejected {
		err = cmp.Or(err, r.rejects.Add(row, row.Fault))
	}
	switch {
	case err != nil:
		return err
	case r.job.Options.DryRun:
		return r.report(ctx, list.counts, r.rejects)
	}
	return r.claim.SaveRejects(ctx, r.rejects, r.progress.Rejected)
}

func (r *run) readStaff(ctx context.Context, content io.ReaderAt) (*roll, error) {
	region := roster.Region(r.job.Options.Merchant.Region)
	table, err := r.open(ctx, content, func(cell string) bool { return strings.Contains(cell, "@") || region.IsPhone(cell) })
	if err != nil {
		return nil, err
	}
	defer table.Close()
	c, doubt := r.assignColumns(table)
	countries := findCountries(c, table, region)
	if err := cmp.Or(r.describe(ctx, table, c, nil), doubt, c.require(codeField)); err != nil {
		return nil, err
	}
	list := &roll{columns: c}
	for size := 0; ; {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			list.skipped, list.hidden = list.skipped+table.Skipped, table.HiddenRows
			return list, nil
		} else if err != nil {
			return nil, err
		}
		filled := slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return cell == "" })
		if row.Fault == nil && (totalLabel.MatchString(filled[0]) || strings.ContainsAny(filled[0], ":：") && c.cell(row.Cells, nameField) == "") {
			list.skipped++
			continue
		}
		if row.Fault = cmp.Or(row.Fault, c.leaverIn(row.Cells)); row.Fault == nil {
			if err := c.readPhone(&row, countries); err != nil {
				return nil, err
			}
		}
		list.rows, size = append(list.rows, row), size+len(strings.Join(row.Cells, ","))
		if r.claim.RowsRead.Add(1) > mostStaffRows || size > mostStaffBytes {
			return nil, errStaffFile.New(mostStaffRows, mostStaffBytes>>20)
		}
	}
}

// plan refuses the whole file if it would make too many staff, or a circle of supervisors.
func (l *roll) plan(ctx context.Context, q db.Querier, m store.Merchant) error {
	before, err := store.Staff(ctx, q, m.ID)
	if err != nil {
		return err
	}
	l.counts, l.changed, l.rejected = store.ImportProgress{Skipped: l.skipped, HiddenRows: l.hidden}, nil, nil
	staff, places, seen := slices.Clone(before), map[string]int{}, map[int]bool{}
	for at, person := range staff {
		places[field.Key(person.Code)] = at
	}
	for _, row := range l.rows {
		code := identifier(stated(l.cell(row.Cells, codeField)))
		person := store.Person{ID: ident.New(), Code: code}
		at, known := places[field.Key(code)]
		if known {
			person = staff[at]
		}
		l.overlay(&person, row.Cells)
		switch row.Fault = cmp.Or(row.Fault, problem.From(books.CheckPerson(&person, m.Region))); {
		case row.Fault != nil:
			l.counts.Rejected, l.rejected = l.counts.Rejected+1, append(l.rejected, row)
			continue
		case !known:
			l.counts.Created++
			at, staff = len(staff), append(staff, person)
		case seen[at]:
			l.counts.Duplicates++
		default:
			l.counts.Updated++
		}
		staff[at], places[field.Key(code)], seen[at] = person, at, true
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
func (l *roll) overlay(p *store.Person, cells []string) {
	text := func(name string) string { return identifier(stated(l.cell(cells, name))) }
	p.Name, p.SupervisorCode = cmp.Or(text(nameField), p.Name), cmp.Or(text(supervisorField), p.SupervisorCode)
	p.Role = cmp.Or(roleNames[text(roleField)], text(roleField), p.Role)
	addresses := map[string]string{}
	for _, kind := range books.AddressKinds() {
		addresses[kind] = cmp.Or(text(kind), p.Addresses[kind])
	}
	p.Addresses = addresses
}
