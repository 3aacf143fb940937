package sheet

import (
	"cmp"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var errWorkbookUndecodable = problem.Define(problem.Invalid, "workbook_encoding_mismatch",
	"the text of this old workbook is not %s; give its encoding, such as gbk, big5 or windows-1252, or save it as .xlsx",
	"这个旧版工作簿的文字不是 %s 编码；请指明其编码（如 gbk、big5、windows-1252），或另存为 .xlsx")

// The code pages that are not called windows- and their number.
var codePageNames = map[int]string{
	866: "ibm866", 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5",
	10000: "macintosh", 32768: "macintosh", 32769: "windows-1252", 65001: utf8Name,
}

// charsetOfCodePage returns the encoding of a workbook from before Excel 97, which has no Unicode, and sets Encoding.
func (t *Table) charsetOfCodePage(codePage int) encoding.Encoding {
	declared := cmp.Or(codePageNames[codePage], "windows-"+strconv.Itoa(codePage))
	if CheckEncoding(declared) != nil {
		declared = ""
	}
	charset, _ := htmlindex.Get(cmp.Or(t.options.Encoding, declared, t.options.Legacy, utf8Name))
	t.Encoding, _ = htmlindex.Name(charset)
	return charset
}
