package imports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var (
	errDate    = problem.Define(problem.Invalid, "invalid_date", "%.40q is not a date such as 2026-05-01", "%.40q 不是有效日期（如 2026-05-01）")
	errYesOrNo = problem.Define(problem.Invalid, "invalid_flag", "%.40q is neither yes nor no", "%.40q 不是“是”或“否”")

	flags = map[bool][]string{
		true:  strings.Fields("yes y true t 1 x ✓ √ 是 有 ✔ 争议 有争议 disputed"),
		false: strings.Fields("no n false f 0 × 否 无 無 无争议 none"),
	}
)

// notation is how one file writes its values.
type notation struct {
	order sheet.DateOrder
	// detected is the notation that the file's values prove.
	detected sheet.Notation
	zone     *time.Location
	// home is the merchant's currency, and headerCurrency the first currency that the header of a money column names.
	home, headerCurrency string
	// fileCurrency is what the titles, the footers or the user give for the whole file. sign is 元 if that is all they
	// give.
	fileCurrency, sign string
	money              []moneyColumn
	moneyAt            []int
	// dates caches parsed cells, since a file has few distinct dates.
	dates map[string]date.Day
}

func looksLikeDate(cell string) bool {
	if len(cell) > len("20260501") || strings.Trim(cell, "0123456789") != "" {
		return sheet.IsDate(cell)
	}
	_, ok := sheet.Time(cell, sheet.YearFirst, time.UTC)
	return ok
}

// parseDay parses a date. It returns date.Always for a blank or a placeholder.
func (n *notation) parseDay(cell string) (date.Day, *problem.Problem) {
	if known, ok := n.dates[cell]; ok || sheet.IsPlaceholder(cell) && !sheet.IsError(cell) {
		return known, nil
	}
	written, ok := sheet.Time(cell, n.order, n.zone)
	if ok && written.Year() <= 1900 { // How some programs write no date.
		return date.Always, nil
	}
	day, err := date.Parse(written.Format(time.DateOnly))
	if !ok || err != nil {
		return date.Always, errDate.New(cell)
	}
	if len(n.dates) < 10_000 {
		n.dates[strings.Clone(cell)] = day
	}
	return day, nil
}

// parseFlag parses yes or no. It returns nil for a blank or a placeholder.
func parseFlag(cell string) (*bool, *problem.Problem) {
	for value, words := range flags {
		if cell != "" && slices.Contains(words, strings.ToLower(width.Fold.String(cell))) {
			return &value, nil
		}
	}
	if sheet.IsPlaceholder(cell) {
		return nil, nil
	}
	return nil, errYesOrNo.New(cell)
}

// resolveNotation decides the file's date order, decimal marks and units. It returns an error that asks for any that is
// ambiguous.
func (r *run) resolveNotation(table *sheet.Table, f *firstPass) (n *notation, err error) {
	c, survey := f.columns, f.survey
	o, m := &r.job.Options, r.job.Options.Merchant
	n = &notation{home: m.Currency, moneyAt: f.money, detected: survey.DetectedNotation(), dates: map[string]date.Day{}}
	if n.zone, err = time.LoadLocation(m.Timezone); err != nil {
		return nil, fmt.Errorf("load time zone: %w", err)
	}
	var assumed bool
	n.order, assumed, err = survey.DateOrderOr(o.Assumed.DateOrder, c.firstColumns(dateFields...)...)
	if err != nil {
		return nil, err
	}
	if assumed {
		o.Remembered.AddOption("date_order", string(n.order))
	}
	if err := r.resolveMoneyColumns(table, f, n); err != nil {
		return nil, err
	}
	for _, column := range n.money {
		n.headerCurrency = cmp.Or(n.headerCurrency, column.currency)
	}
	return n, nil
}
