package consent

import (
	"context"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	listKind        = "blacklist"
	noCountryColumn = "none"
)

var (
	errNoColumn = problem.Define(problem.Invalid, "column_not_found",
		"the file has no column %.60q; it has %s", "文件中没有 %.60q 列；现有 %s")
	errNoPhoneColumn = problem.Define(problem.Invalid, "phone_column_missing",
		"no column holds phone numbers; head one phone, or name one of %s", "没有找到手机号列；请将其表头改为“手机号”，或从 %s 中指定")
	errWhichPhoneColumn = problem.Define(problem.Invalid, "phone_column_ambiguous",
		"several columns hold phone numbers; name one of %s", "有多列都是手机号；请从 %s 中指定")
)

// reasonHeaders are the headers of the reason column, in order of preference.
var reasonHeaders = strings.Fields("reason 原因 拉黑原因 退订原因 理由 备注 備註 remark remarks note notes comment")

// expiryHeaders are the headers under which an export marks a dead number. Such a row is not an opt-out.
var expiryHeaders = []string{"restsuntil", "暂停至"}

// listHistory remembers the header that each column option named. A list stores no rejected rows, so it needs no files.
var listHistory = importing.NewHistory[map[string]string, struct{}](store.Schema.Service, importing.Files{})

func (o *ImportOptions) columns() map[string]*string {
	return map[string]*string{"column": &o.Column, "country_column": &o.CountryColumn}
}

// applyHistory completes the options with those of the last file that had the same headers, and returns what it added.
func (s *Service) applyHistory(ctx context.Context, merchant ident.Merchant, l *list) (map[string]string, error) {
	table, err := l.open()
	if err != nil {
		return nil, err
	}
	table.Close()
	options := importing.HistoryOptions{Forget: l.options.Forget, RejectsOf: importing.NoOrigin}
	previous, err := listHistory.Lookup(ctx, s.ledger.DB, importing.Job{Merchant: merchant, Kind: listKind}, options, l.headers, nil)
	if err != nil {
		return nil, err
	}
	remembered := map[string]string{}
	for option, value := range l.options.columns() {
		if header := previous.ByHeaders[option]; *value == "" && header != "" {
			*value = header
			remembered[option] = header
		}
	}
	return remembered, nil
}

func (s *Service) saveHistory(ctx context.Context, merchant ident.Merchant, l *list) error {
	byOption := map[string]string{}
	for option, value := range l.options.columns() {
		byOption[option] = *value
	}
	job := importing.Job{Merchant: merchant, Kind: listKind, ID: ident.New()}
	return s.ledger.DB.Write(ctx, func(tx *db.Tx) error { return listHistory.Save(ctx, tx, job, l.headers, 0, byOption, struct{}{}) })
}

func (l *list) isHeader(cell string) bool {
	return roster.IsHeader(cell) || slices.Contains(reasonHeaders, roster.Plain(cell)) || cell != "" && field.Key(cell) == field.Key(l.options.Column)
}

func indexOf(headers roster.Headers, name string) int {
	return slices.IndexFunc(headers, func(header string) bool { return field.Key(header) == field.Key(name) })
}

func (l *list) countries(phones int, sample []sheet.Row) (*roster.Countries, error) {
	named := l.options.CountryColumn
	at := indexOf(l.headers, named)
	switch {
	case named == "":
		at = l.region.CountryColumn(l.headers, sample, phones)
	case at < 0 && named != noCountryColumn:
		return nil, errNoColumn.New(named, l.headers.Quote(nil)).At("country_column")
	}
	return l.region.Countries(l.headers, at, named != "", sample), nil
}

func (l *list) phoneColumn(sample []sheet.Row) (int, error) {
	const maxHeaderLength = 200
	headers := roster.Headers(importing.DistinctNames(l.headers, maxHeaderLength)) // So that a second 电话 can be named.
	if l.options.Column != "" {
		if at := indexOf(headers, l.options.Column); at >= 0 {
			return at, nil
		}
		return 0, errNoColumn.New(l.options.Column, headers.Quote(nil))
	}
	switch candidates := l.region.PhoneColumns(l.headers, sample); len(candidates) {
	case 0:
		if fault := l.corruptionIn(sample); fault != nil {
			return 0, fault
		}
		return 0, errNoPhoneColumn.New(headers.Quote(nil))
	case 1:
		return candidates[0], nil
	default:
		return 0, errWhichPhoneColumn.New(headers.Quote(candidates))
	}
}

// corruptionIn returns why a file's numbers cannot be read, if they were saved masked or in scientific notation. Naming
// a column would not help then.
func (l *list) corruptionIn(sample []sheet.Row) *problem.Problem {
	for _, row := range sample {
		for _, cell := range row.Cells {
			if _, fault := l.region.ReadPhone(cell); fault != nil && (fault.Is(phone.ErrScientific) || fault.Is(phone.ErrMasked)) {
				return fault
			}
		}
	}
	return nil
}
