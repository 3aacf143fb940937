package sheet_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

const xmlSpreadsheet = `<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<DocumentProperties><Title>May</Title></DocumentProperties>
<Styles><Style ss:ID="money"><NumberFormat ss:Format="Fixed"/></Style><Style ss:ID="bold" ss:Parent="money"/></Styles>
<Worksheet ss:Name="空"/>
<Worksheet ss:Name="去年"><Table><Row><Cell><Data ss:Type="Number">13800138009</Data></Cell></Row></Table>
 <WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet>
<Worksheet ss:Name="客户"><Table><Column ss:Index="4" ss:StyleID="bold"/>
 <Row ss:Index="2"><Cell><Data ss:Type="Number">13800138000</Data></Cell>
  <Cell ss:MergeDown="1"><ss:Data ss:Type="String"><B>R&D</B> <![CDATA[<上海>]]></ss:Data><Comment><ss:Data>Ask</ss:Data></Comment></Cell>
  <Cell><Data ss:Type="DateTime">1990-05-01T00:00:00.000</Data></Cell><Cell ss:Formula="=1/2"><Data ss:Type="Number">0.5</Data></Cell></Row>
 <Row><Cell><Data ss:Type="String">13800138001</Data></Cell><Cell ss:Index="3"/><Cell><Data ss:Type="Boolean">1</Data></Cell></Row>
 <Row/>
 <Row><Cell><Data ss:Type="String">13800138002</Data></Cell><Cell ss:Formula="=1/2"/></Row>
 <Row ss:Hidden="1"><Cell><Data ss:Type="String">13800138003</Data></Cell></Row>
</Table></Worksheet></Workbook>`

func TestAnXMLSpreadsheetIsWhatItsSheetShows(t *testing.T) {
	require.Equal(t, "rows_hidden", problemOf(t, xmlSpreadsheet, sheet.Options{}))
	require.Equal(t, []string{"13800138000|R&D <上海>|1990-05-01|0.50", "13800138001|R&D <上海>||TRUE", "formula_not_calculated"},
		displayedRows(t, xmlSpreadsheet, sheet.Options{Hidden: sheet.SkipHidden}))
	require.Equal(t, []string{"13800138009"}, displayedRows(t, xmlSpreadsheet, sheet.Options{Sheet: "去年"}))
	cut, _, _ := strings.Cut(xmlSpreadsheet, "<Row/>")
	require.Equal(t, "file_cut_short", problemOf(t, cut, sheet.Options{}))
}
