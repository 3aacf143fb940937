package sheet_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

const (
	htmlHead   = "<tr><th>phone</th><th>name</th></tr>"
	htmlFirst  = "<tr><td>13800138000</td><td>Ann</td></tr>"
	htmlSecond = "<tr><td>13800138001</td><td>Bob</td></tr>"
	htmlTable  = "<table>" + htmlHead + htmlFirst + htmlSecond + "</table>"
)

var pagesOfTheSameTable = map[string]string{
	"a whole page":        "<!DOCTYPE html><html><head><title>13800138009</title></head><body><h1>May</h1>" + htmlTable + "<p>© 2024</p></body></html>",
	"a fragment":          "\ufeff\ufeff\r\n<div>" + htmlTable,
	"after a style":       "<style>td { color: red }</style>" + htmlTable,
	"after a comment":     "<!-- <table><tr><td>13800138009 -->" + htmlTable,
	"after a warning":     "<br />\n<b>Notice</b>: no index, line 3<br />\n" + htmlTable,
	"after a title":       "客户" + htmlTable,
	"XHTML":               `<?xml version="1.0"?><html><script src="a.js"/>` + htmlTable,
	"only rows":           htmlHead + htmlFirst + htmlSecond,
	"nothing closed":      "<TABLE><TR><TD>phone<TD>name<TR><TD>13800138000<TD>Ann<TR><TD>13800138001<TD>Bob",
	"no end of the table": "<table>" + htmlHead + htmlFirst + htmlSecond,
	"scripts and controls": "<table>" + htmlHead + `<tr><td>13800138000<script>"<td>x"</script></td><td>Ann<button>Edit</button>` +
		"<select><option>a</select></td></tr>" + htmlSecond + "</table>",
	"a title table":       "<table><tr><td>Date</td><td>2024-05-01</td></tr></table>" + htmlTable,
	"a table for a total": htmlTable + "<table><tr><td>合计</td><td>2</td></tr></table>",
	"a table to sign":     htmlTable + "<table><tr><td>By</td><td>On</td></tr><tr><td>Eve</td><td>2024-05-01</td></tr></table>",
	"a header table":      "<table>" + htmlHead + "</table><table>" + htmlFirst + htmlSecond + "</table>",
	"printed pages":       "<table>" + htmlHead + htmlFirst + "</table><p>Page 2</p><table>" + htmlHead + htmlSecond + "</table>",
	"laid out in tables": "<table><tr><td>Logo</td><td>Welcome</td></tr><tr><td><table><tr><td>" + htmlTable +
		"</td></tr></table></td></tr></table>",
	"beside a menu": "<table><tr><td rowspan=9>Menu</td><td>" + htmlTable + "</td></tr></table>",
	"tables in cells": "<table><tr><th><table><tr><td>phone</td><td><img></td></tr></table></th><th><table><tr><td>name</td></tr></table></th></tr>" +
		"<tr><td><table><tr><td>13800138000</td></tr></table></td><td>Ann</td></tr>" + htmlSecond + "</table>",
}

func TestATableIsFoundInAPage(t *testing.T) {
	for name, page := range pagesOfTheSameTable {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, []string{"13800138000|Ann", "13800138001|Bob"}, displayedRows(t, page, sheet.Options{}))
		})
	}
}

func TestACellOfAPageIsWhatItShows(t *testing.T) {
	const styles = `<style><!--table {color:red} .xl24 {mso-number-format:"yyyy\0022年\0022m\0022月\0022";} .xl25 {mso-number-format:Fixed;} --></style>`
	for cell, want := range map[string]string{
		"<td>\n  Ann \t <b> Lee</b>&nbsp;":                           "Ann Lee",
		"<td>A&amp;B &#24352; R&D 1 < 2":                             "A&B 张 R&D 1 < 2",
		"<td>one <br style='mso-data-placement:same-cell'> two":      "one\ntwo",
		"<td><p>one</p><p>two</p>":                                   "one\ntwo",
		"<td><table><tr><td>tea<td>2<tr><td>rice<td>1</table>":       "tea 2\nrice 1",
		`<td style='mso-number-format:"\@"'>00123`:                   "00123",
		`<td x:str="'00123">00123`:                                   "00123",
		"<td>李四<span style='display:none'>id<span>9</span>x</span>!": "李四!",
		"<td><div hidden>7<br>8</div>Ann<img hidden> Lee":            "Ann Lee",
		`<td>="00123"`:                                                    "00123",
		`<td x:num="13800138001">1.38E+10`:                                "13800138001",
		`<td class=xl24 x:num="45413">2024年5月`:                            "2024-05-01",
		`<td class=xl25 x:num="1234.5">####`:                              "1234.50",
		`<td style="mso-number-format:'Short Date'" x:num="45413">1/5/24`: "2024-05-01",
		`<td class=elsewhere x:num="45413">2024/5/1`:                      "2024/5/1",
	} {
		page := styles + "<table>" + htmlHead + "<tr><td>13800138000" + cell + "</table>"
		require.Equal(t, []string{"13800138000|" + want}, displayedRows(t, page, sheet.Options{}), cell)
	}
}

func TestTheClippedEndOfACellThatExcelSavedIsKept(t *testing.T) {
	page := `<meta name=Generator content="Microsoft Excel 15"><table>` + htmlHead + "<tr><td>13800138000<td>Ann L<span style='display:none'>ee</span></table>"
	require.Equal(t, []string{"13800138000|Ann Lee"}, displayedRows(t, page, sheet.Options{}))
}

func TestACellThatSpansRowsIsInEachOfThem(t *testing.T) {
	const page = `<table><thead><tr><td>city<td>phone<td>name<td rowspan=9>note</thead>
		<tr><td rowspan=2>上海<td>13800138000<td colspan=1>Ann<td rowspan=99>new
		<tr><td>13800138001<td>Bob
		<tr><td>北京<td>13800138002<td>Eve</table><table><tr><td><td>13800138003</table>`
	require.Equal(t, []string{"上海|13800138000|Ann|new", "上海|13800138001|Bob|new", "北京|13800138002|Eve|new", "|13800138003||"},
		displayedRows(t, page, sheet.Options{}))
	require.Equal(t, []string{"||13800138000"}, displayedRows(t, "<table><tr><td colspan=2><td>13800138000</table>", sheet.Options{}))
}

func TestHiddenRowsOfAPageAreAskedAbout(t *testing.T) {
	for _, hidden := range []string{`style="DISPLAY: none"`, "hidden", `class="odd gone"`} {
		page := "<style>tr.gone{display:none}</style>" + strings.Replace(htmlTable, "<tr><td>", "<tr "+hidden+"><td>", 1)
		require.Equal(t, "rows_hidden", problemOf(t, page, sheet.Options{}))
		require.Equal(t, []string{"13800138001|Bob"}, displayedRows(t, page, sheet.Options{Hidden: sheet.SkipHidden}))
	}
}

func TestTablesWithOtherHeadersAreSheets(t *testing.T) {
	page := htmlTable + "<h2>\xd4\xb1\xb9\xa4</h2><table><tr><td>team<td>phone<tr><td rowspan=2>A<td>13800138008<tr><td>13800138009</table>"
	require.Equal(t, []string{"Table 1", "Table 2"}, sheet.Names(strings.NewReader(page), int64(len(page)), sheet.Options{Legacy: "gbk"}))
	require.Equal(t, "sheet_ambiguous", problemOf(t, page, sheet.Options{Legacy: "gbk"}))
	require.Equal(t, []string{"13800138000|Ann", "13800138001|Bob"}, displayedRows(t, page, sheet.Options{Legacy: "gbk", Sheet: "Table 1"}))
	require.Equal(t, []string{"A|13800138008", "A|13800138009"}, displayedRows(t, page, sheet.Options{Legacy: "gbk", Sheet: "Table 2"}))
}

func TestTheTextAboveATableIsItsTitle(t *testing.T) {
	page := []byte("<h1>应收账款</h1><table><caption>单位：万元</caption>" + htmlHead + htmlFirst + "</table>")
	table, err := sheet.Open(bytes.NewReader(page), int64(len(page)), sheet.Options{}, landmarks)
	require.NoError(t, err)
	defer table.Close()
	require.Len(t, table.Titles, 1)
	require.Equal(t, []string{"应收账款\n单位：万元"}, table.Titles[0].Cells)
}

func TestThePagesEncoding(t *testing.T) {
	page := func(meta, name string) string { return meta + strings.Replace(htmlTable, "Ann", name, 1) }
	const gbk, declared = "\xd5\xc5\xce\xb0", `<meta http-equiv=Content-Type content="text/html; charset=gb2312">`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(page(`<meta charset="unicode">`, "张伟"))
	require.NoError(t, err)
	for content, legacy := range map[string]string{page(declared, gbk): "big5", page("", gbk): "gbk", page(declared, "张伟"): "gbk", utf16: "gbk"} {
		require.Equal(t, "13800138000|张伟", displayedRows(t, content, sheet.Options{Legacy: legacy})[0])
	}
	require.Equal(t, "encoding_mismatch", problemOf(t, page(declared, "\xff\xff"), sheet.Options{}))
	require.Equal(t, []string{"encoding_mismatch", "13800138001|Bob"}, displayedRows(t, page("<meta charset=utf-8>", gbk), sheet.Options{Legacy: "gbk"}))
}

func TestMarkupThatIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		"<html><body><h1>502 Bad Gateway</h1></body></html>":                                      "web_page_without_table",
		"<html><table><tr><td>User<td><input><tr><td>Password<td><input type=password></table>":   "web_page_without_table",
		`<html><script>"<table>"</script><frameset><frame src="a.files/sheet001.htm"></frameset>`: "web_page_of_frames",
		"MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=x\r\n\r\n" + htmlTable:    "file_web_archive",
		`<?xml version="1.0"?><customers><phone>13800138000</phone></customers>`:                  "file_not_a_table",
		"<table>" + htmlHead + htmlFirst + "<tr><td>13800138001</td><td>B":                        "file_cut_short",
		"<table><tr><td>" + strings.Repeat("<b>many words</b>", 200_000):                          "markup_too_large",
		"<table><tr>" + strings.Repeat("<td>", 20_000):                                            "markup_too_large",
		strings.Repeat("<table><tr><td>", 100):                                                    "markup_too_large",
	} {
		require.Equal(t, want, problemOf(t, content, sheet.Options{}), "%.60s", content)
	}
}

func TestTextWithTagsInItsCellsIsStillText(t *testing.T) {
	require.Equal(t, []string{"<b>Ann</b>|13800138000"}, displayedRows(t, "<name>,phone\n<b>Ann</b>,13800138000\n", sheet.Options{}))
	require.Equal(t, []string{"13800138000|" + htmlTable}, displayedRows(t, "phone,note\n13800138000,"+htmlTable, sheet.Options{}))
}
