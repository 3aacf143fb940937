// Package risk grades overdue receivables by a merchant's rules, which are written as a segment's are.
package risk

import (
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The grades.
const (
	High   = "high"
	Medium = "medium"
	Low    = "low"
)

// Grades lists the grades, worst first.
var Grades = []string{High, Medium, Low}

// RiskRules picks the grades. What matches neither is low.
type RiskRules struct { //nolint:revive // It is also the name of a schema, which has no package.
	High   string `json:"high" maxLength:"2000" doc:"Over days_overdue, amount, currency, usual_days_late, late_share and settled_count."`
	Medium string `json:"medium" maxLength:"2000"`
}

// Default is what a merchant starts with.
var Default = RiskRules{
	High:   "days_overdue > 60 || days_overdue > 15 && amount >= 100000 || days_overdue > 0 && days_overdue > usual_days_late + 30",
	Medium: "days_overdue > 15 || days_overdue > 0 && (amount >= 10000 || days_overdue > usual_days_late + 7)",
}

// Facts is what rules see of one receivable. UsualDaysLate, LateShare and SettledCount describe its debtor, and the
// first two are Unknown if the debtor's history is too short.
type Facts struct {
	Currency                               string
	DaysOverdue, Amount                    float64
	UsualDaysLate, LateShare, SettledCount float64
}

// Unknown is a figure that needs more history.
var Unknown = math.NaN()

const currencyField = "currency"

var numberFields = map[string]func(*Facts) float64{
	"days_overdue":    func(f *Facts) float64 { return f.DaysOverdue },
	"amount":          func(f *Facts) float64 { return f.Amount },
	"usual_days_late": func(f *Facts) float64 { return f.UsualDaysLate },
	"late_share":      func(f *Facts) float64 { return f.LateShare },
	"settled_count":   func(f *Facts) float64 { return f.SettledCount },
}

var errUnknownField = problem.Define(problem.Invalid, "unknown_field",
	"a receivable has no %q; use days_overdue, amount, currency, usual_days_late, late_share or settled_count",
	"应收账款没有字段 %q；可用 days_overdue、amount、currency、usual_days_late、late_share、settled_count")

// Grader holds parsed and validated rules.
type Grader struct{ high, medium *rule.Rule }

// Parse validates the rules. Its error names the rule at fault.
func (r RiskRules) Parse() (g Grader, err error) {
	if g.high, err = parse(r.High); err != nil {
		return g, problem.In("risk.high", err)
	}
	g.medium, err = parse(r.Medium)
	return g, problem.In("risk.medium", err)
}

func parse(text string) (*rule.Rule, error) {
	types := map[string]field.Type{currencyField: field.Text}
	for name := range numberFields {
		types[name] = field.Number
	}
	parsed, err := rule.Parse(text, rule.Scope{Types: types})
	if err != nil {
		return nil, err
	}
	for _, name := range parsed.Fields() {
		if types[name] == "" { // rule.Parse always accepts a customer's name, phone and tags.
			return nil, errUnknownField.New(name)
		}
	}
	return parsed, nil
}

// Grade returns the grade of each receivable, in order.
func (g Grader) Grade(facts []Facts) []string {
	high, medium := g.high.Matcher(table(facts)), g.medium.Matcher(table(facts))
	grades := make([]string, len(facts))
	var isHigh, isMedium uint64
	for i := range grades {
		if i%rule.BlockSize == 0 {
			isHigh, isMedium = high(i/rule.BlockSize), medium(i/rule.BlockSize)
		}
		switch bit := uint64(1) << (i % rule.BlockSize); {
		case isHigh&bit != 0:
			grades[i] = High
		case isMedium&bit != 0:
			grades[i] = Medium
		default:
			grades[i] = Low
		}
	}
	return grades
}

// table adapts facts to rule.Table. It is also the rule.Dictionary of its only text field, the currency, with one entry
// for each row.
type table []Facts

func (t table) Numbers(key string) []rule.Numbers {
	blocks, figure := make([]rule.Numbers, len(t)/rule.BlockSize+1), numberFields[key]
	for i := range t {
		blocks[i/rule.BlockSize][i%rule.BlockSize] = figure(&t[i])
	}
	return blocks
}

func (t table) Texts(string) ([]rule.Codes, rule.Dictionary) {
	blocks := make([]rule.Codes, len(t)/rule.BlockSize+1)
	for i := range uint32(len(t)) { //nolint:gosec // A digest has a few thousand at most.
		blocks[i/rule.BlockSize][i%rule.BlockSize] = i
	}
	return blocks, t
}

func (t table) Tags() map[string]*roaring.Bitmap { return nil }
func (t table) Len() int                         { return len(t) }
func (t table) Text(code uint32) string          { return t[code].Currency }
