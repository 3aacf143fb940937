package sheet

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/htmltable"
)

var (
	errNoTableInPage = problem.Define(problem.Invalid, "web_page_without_table",
		"this is a web page with no table, such as a login or an error page; export the file again",
		"这是没有表格的网页（如登录页或错误页）；请重新导出文件")
	errFramesOnly = problem.Define(problem.Invalid, "web_page_of_frames",
		"this file was saved as a web page, whose cells are in a folder beside it; open it in Excel or WPS and save it as .xlsx",
		"该文件以网页格式保存，数据在旁边的文件夹中；请用 Excel 或 WPS 打开后另存为 .xlsx")
	errPageCutShort = problem.Define(problem.Invalid, "file_cut_short",
		"the file breaks off in the middle of its table; export it again", "文件在表格中途中断；请重新导出")
)

// webPage is a file of HTML tables. Each of its sections is a sheet.
type webPage struct {
	markup
	sections  []pageSection
	info      htmltable.Page
	hasMerges bool
	formats   markupFormats
	// rows is shared by the sheets, so that sampling them in order takes one pass. lastRead is the last line that it
	// returned.
	rows     *htmltable.Reader
	lastRead int
}

func openPage(m markup) (book, error) {
	p := &webPage{markup: m, formats: markupFormats{}}
	var found pageSections
	err := p.eachRow(func(row htmltable.Row) error {
		p.hasMerges = p.hasMerges || len(row.Merges) > 0
		found.add(row)
		if len(found.all) > maxSheets {
			return errWorkbookTooLarge.New()
		}
		return nil
	})
	p.sections = found.all
	switch {
	case err != nil:
		return nil, err
	case p.info.HasFrames:
		return nil, errFramesOnly.New()
	case !found.anyCell, p.info.HasPasswordField && p.sections[0].heading == 0:
		return nil, errNoTableInPage.New()
	}
	return p, nil
}

func (p *webPage) eachRow(visit func(htmltable.Row) error) error {
	text, err := p.text()
	if err != nil {
		return err
	}
	rows := htmltable.NewReader(text)
	for {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			p.info = rows.Page
			return nil
		}
		if err != nil {
			return pageProblem(err)
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}

func pageProblem(err error) error {
	switch {
	case errors.Is(err, htmltable.ErrCutShort):
		return errPageCutShort.New()
	case errors.Is(err, htmltable.ErrTooLarge):
		return errMarkupTooLarge.New()
	}
	return err
}

func (p *webPage) sheets() []sheetInfo {
	infos := make([]sheetInfo, len(p.sections))
	for i := range infos {
		infos[i].name = "Table " + strconv.Itoa(i+1)
	}
	return infos
}

func (p *webPage) openSheet(index int) (grid, error) {
	part := p.sections[index]
	if p.rows == nil || p.lastRead >= part.firstLine {
		text, err := p.text()
		if err != nil {
			return nil, err
		}
		p.rows, p.lastRead = htmltable.NewReader(text), 0
	}
	return &pageSheet{webPage: p, pageSection: part}, nil
}

func (p *webPage) Close() error { return nil }

type pageSheet struct {
	*webPage
	pageSection
	cells []storedCell
}

func (s *pageSheet) readLayout(into *layout) error {
	into.date1904 = s.info.Date1904
	if !s.hasMerges {
		return nil
	}
	return s.eachRow(func(row htmltable.Row) error {
		for _, merge := range row.Merges {
			if merge.FirstLine < s.firstLine || merge.FirstLine > s.lastLine {
				continue
			}
			cells := area{top: merge.FirstLine, bottom: merge.LastLine, left: merge.FirstColumn, right: merge.LastColumn}
			if err := into.addMerge(cells); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *pageSheet) nextRow() (storedRow, error) {
	for s.lastRead < s.lastLine {
		row, err := s.rows.Next()
		if err != nil {
			return storedRow{}, pageProblem(err)
		}
		s.lastRead = row.Line
		// Text outside the tables is kept as a title above the data, and dropped below it.
		if row.Line >= s.firstLine && (!row.Loose || row.Line < s.firstData) {
			return s.store(row)
		}
	}
	return storedRow{}, io.EOF
}

func (s *pageSheet) store(row htmltable.Row) (storedRow, error) {
	s.cells = s.cells[:0]
	for _, cell := range row.Cells {
		stored := storedCell{column: cell.Column, value: cell.Text}
		// Without a format, the displayed text is better than the stored number, unless it has lost digits as in
		// 1.38E+10 or ####.
		if isNumeral(cell.Number) && (cell.Format != "" || strings.ContainsAny(cell.Text, "E#")) {
			format, err := s.formats.parse(cell.Format)
			if err != nil {
				return storedRow{}, err
			}
			stored.kind, stored.value, stored.format = numberCell, cell.Number, format
		}
		s.cells = append(s.cells, stored)
	}
	return s.checkDecoded(storedRow{line: row.Line, hidden: row.Hidden, cells: s.cells}), nil
}

func isNumeral(text string) bool {
	if text == "" || strings.Trim(text, "0123456789.eE+-") != "" {
		return false
	}
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}
