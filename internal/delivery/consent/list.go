package consent

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/page"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/roster"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

var (
	errNoColumn = problem.Define(problem.Invalid, "column_not_found",
		"the file has no column %.60q; it has %s", "文件中没有 %.60q 列；现有 %s")
	errNoPhoneColumn = problem.Define(problem.Invalid, "phone_column_missing",
		"no column holds phone numbers; head one phone, or name one of %s", "没有找到手机号列；请将其表头改为“手机号”，或从 %s 中指定")
	errWhichPhoneColumn = problem.Define(problem.Invalid, "phone_column_ambiguous",
		"several columns hold phone numbers; name one of %s", "有多列都是手机号；请从 %s 中指定")
)

// reasonHeaders has the best first.
var reasonHeaders = strings.Fields("reason 原因 拉黑原因 退订原因 理由 备注 備註 remark remarks note notes comment")

// list is a file of numbers to block.
type list struct {
	file    *io.SectionReader
	options ImportOptions
	region  roster.Region
	// fileEncoding is the merchant's.
	fileEncoding string
}

// listed is one row of a list.
type listed struct {
	line   int
	phone  phone.Number
	reason string
	fault  *problem.Problem
	// willing is set if the row says that the person has not opted out.
	willing bool
}

// each reads the file from its beginning.
func (l list) each(visit func(listed) error) error {
	table, err := sheet.Open(l.file, l.file.Size(), sheet.Options{Encoding: l.options.Encoding, Legacy: l.fileEncoding, Sheet: l.options.Sheet, Hidden: sheet.HiddenRows(l.options.HiddenRows)},
		sheet.Landmarks{IsHeader: l.isHeader, IsKey: l.region.IsPhone})
	if err != nil {
		return err
	}
	headers := make(roster.Headers, len(table.Headers))
	for at := range headers {
		headers[at] = table.Name(at)
	}
	phones, err := l.phoneColumn(headers, table.Sample)
	if err != nil {
		return problem.In("column", err)
	}
	headers[phones] = ""
	questions := page.Convert(headers, roster.QuestionOf)
	for reasons := headers.Among(reasonHeaders); ; {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		found := listed{line: row.Line, fault: row.Fault}
		if row.Fault == nil {
			found.phone, found.fault = l.region.ReadPhone(row.Cells[phones])
			found.willing = isWilling(questions, row)
			if len(reasons) > 0 && !sheet.IsError(row.Cells[reasons[0]]) {
				found.reason = row.Cells[reasons[0]]
			}
		}
		if err := visit(found); err != nil {
			return err
		}
	}
}

func isWilling(questions []roster.Question, row sheet.Row) bool {
	var wishes roster.Wishes
	for at, question := range questions {
		wishes.Hear(question, row.Cells[at])
	}
	return (wishes.Stays || wishes.Agrees) && !wishes.Against()
}

func (l list) isHeader(cell string) bool {
	plain := roster.Plain(cell)
	return slices.Contains(roster.PhoneHeaders, plain) || slices.Contains(reasonHeaders, plain) || l.isNamed(cell)
}

func (l list) isNamed(header string) bool {
	return header != "" && field.Key(header) == field.Key(l.options.Column)
}

func (l list) phoneColumn(headers roster.Headers, sample []sheet.Row) (int, error) {
	if l.options.Column != "" {
		if at := slices.IndexFunc(headers, l.isNamed); at >= 0 {
			return at, nil
		}
		return 0, errNoColumn.New(l.options.Column, headers.Quote(nil))
	}
	switch candidates := l.region.PhoneColumns(headers, sample); len(candidates) {
	case 0:
		if fault := l.damage(sample); fault != nil {
			return 0, fault
		}
		return 0, errNoPhoneColumn.New(headers.Quote(nil))
	case 1:
		return candidates[0], nil
	default:
		return 0, errWhichPhoneColumn.New(headers.Quote(candidates))
	}
}

// damage returns why a file's numbers cannot be read, if whatever saved it has spoilt them. Naming a column would not help.
func (l list) damage(sample []sheet.Row) *problem.Problem {
	for _, row := range sample {
		for _, cell := range row.Cells {
			if _, fault := l.region.ReadPhone(cell); fault != nil && (fault.Is(phone.ErrScientific) || fault.Is(phone.ErrMasked)) {
				return fault
			}
		}
	}
	return nil
}
