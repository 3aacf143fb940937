package sheet

import "github.com/hongyan-sms/hongyan/internal/lib/problem"

// ErrFileTooLarge takes the limit in megabytes.
var ErrFileTooLarge = problem.Define(problem.TooLarge, "file_too_large",
	"a file may have at most %d MB; split it", "文件不得超过 %d MB，请拆分后导入")

// Why a whole file is refused.
var (
	errEmpty     = problem.Define(problem.Invalid, "file_empty", "the file is empty", "文件为空")
	errNotATable = problem.Define(problem.Invalid, "file_not_a_table",
		"this is not a CSV, TSV, xlsx or xls file; save it as one, or if it is text give its encoding",
		"这不是 CSV、TSV、xlsx 或 xls 文件；请另存为其中一种，若确为文本请指明其编码")
	errEncrypted = problem.Define(problem.Invalid, "workbook_encrypted",
		"the workbook has a password or is protected; remove that and save it again, or save it as CSV",
		"工作簿带有密码或受保护；请取消后重新保存，或另存为 CSV")
	errDamagedWorkbook = problem.Define(problem.Invalid, "workbook_damaged",
		"the workbook is damaged or cut short; open it and save it again", "工作簿已损坏或不完整；请打开后重新保存")
	errWorkbookTooLarge = problem.Define(problem.Invalid, "workbook_too_large",
		"the workbook unpacks to more than can be read; save it as CSV", "工作簿解压后过大；请另存为 CSV")
	errTooManyRows = problem.Define(problem.Invalid, "too_many_rows",
		"a file may have at most %d rows; split it", "文件不得超过 %d 行，请拆分后导入")
	errTooManyColumns = problem.Define(problem.Invalid, "too_many_columns",
		"a file may have at most %d columns; delete those you do not need", "文件不得超过 %d 列，请删除不需要的列")
	errRowTooLong = problem.Define(problem.Invalid, "row_too_long",
		"line %d is longer than the %d MB that a row may have", "第 %d 行超过了每行 %d MB 的上限")
	errInHeader = problem.Define(problem.Invalid, "header_unreadable",
		"the header on line %d cannot be read: %s", "无法读取第 %d 行的表头：%s")

	errUnknownEncoding = problem.Define(problem.Invalid, "encoding_unknown",
		"%q is not an encoding such as utf-8, gbk, big5 or windows-1252", "%q 不是有效的编码（如 utf-8、gbk、big5、windows-1252）")
	errUndecodable = problem.Define(problem.Invalid, "encoding_mismatch",
		"line %d is not %s text; give the file's encoding, such as gbk, big5 or windows-1252, or save it as CSV UTF-8",
		"第 %d 行不是 %s 文本；请指明文件的编码（如 gbk、big5、windows-1252），或另存为 CSV UTF-8")
	errPartlyUTF8 = problem.Define(problem.Invalid, "encoding_mixed",
		"most of the file is UTF-8, but line %d is not; mend it, or give UTF-8 as the encoding to have such rows rejected",
		"文件大部分是 UTF-8 文本，但第 %d 行不是；请修正该行，或指明编码为 UTF-8 以拒绝这类行")

	errNoSuchSheet = problem.Define(problem.Invalid, "sheet_not_found",
		"the workbook has no sheet %q; it has %s", "工作簿中没有工作表 %q；现有 %s")
	errWhichSheet = problem.Define(problem.Invalid, "sheet_ambiguous",
		"several sheets hold a table; choose one of %s", "多个工作表都有数据；请从 %s 中选择一个")
	errRowsHidden = problem.Define(problem.Invalid, "rows_hidden",
		"rows are hidden in the sheet, by a filter or by hand (%d in all, the first on line %d); say whether to skip or include them",
		"工作表中有被筛选或手动隐藏的行（共 %d 行，最早在第 %d 行）；请指定跳过还是一并导入")
	errWhichDateOrder = problem.Define(problem.Invalid, "date_order_ambiguous",
		"column %q does not settle the order of day, month and year (line %d has %q); say which order it has",
		"无法从 %q 列判断年月日的顺序（第 %d 行为 %q）；请指定日期顺序")
	errMaybeSerials = problem.Define(problem.Invalid, "type_ambiguous",
		"column %[1]q may hold dates that lost their format (line %[2]d has %[3]q); say whether it holds dates or numbers",
		"%[1]q 列可能是丢失了格式的日期（第 %[2]d 行为 %[3]q）；请指定该列是日期还是数字")
	errWhichDecimalMark = problem.Define(problem.Invalid, "decimal_mark_ambiguous",
		"column %q does not settle which mark begins the decimals (line %d has %q); say whether it is a point or a comma",
		"无法从 %q 列判断小数点的写法（第 %d 行为 %q）；请指定小数点是句点还是逗号")
)

// Why one row is refused.
var (
	errUnclosedQuote = problem.Define(problem.Invalid, "quote_unclosed",
		"the quote that opens cell %d is not closed", "第 %d 个单元格的引号没有闭合")
	errTooManyCells = problem.Define(problem.Invalid, "too_many_cells",
		"the row has %d cells and the table %d columns; a cell that holds the separator needs quotes",
		"该行有 %d 个单元格，而表格只有 %d 列；含分隔符的单元格须加引号")
	errUncalculated = problem.Define(problem.Invalid, "formula_not_calculated",
		"the formula in cell %d has no stored result; open the workbook and save it again",
		"第 %d 个单元格的公式没有计算结果；请打开工作簿后重新保存")
)

// What is worth knowing about a column.
var (
	noteNotAllNumbers = problem.Define(problem.Invalid, "column_not_all_numbers",
		"read as text, because line %d has %q, which is not a number", "第 %d 行的 %q 不是数字，因此该列按文本读取")
	noteNotAllDates = problem.Define(problem.Invalid, "column_not_all_dates",
		"read as text, because line %d has %q, which is not a date", "第 %d 行的 %q 不是日期，因此该列按文本读取")
)
