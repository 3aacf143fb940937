package rule

import (
	"errors"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	codeSyntax   = "rule_syntax"
	codeMismatch = "rule_type_mismatch"
	codeLimit    = "rule_too_large"
)

func define(code, english, chinese string) *problem.Definition {
	return problem.Define(problem.Invalid, code, english, chinese)
}

var (
	errEmpty      = define(codeSyntax, "the rule is empty; write true for everyone", "规则不能为空；选择所有人请写 true")
	errUnexpected = define(codeSyntax, "%.40q at character %d is not expected there", "%.40q（第 %d 个字符）不应出现在此处")
	errUnfinished = define(codeSyntax, "the rule ends too soon: a value or a closing bracket is missing", "规则不完整：缺少取值或右括号")
	errOpenQuote  = define(codeSyntax, "the quotation mark at character %d is not closed", "第 %d 个字符处的引号没有闭合")
	errRewrite    = define(codeSyntax, "write %[3]s instead of %[1]s at character %[2]d", "请将第 %[2]d 个字符处的 %[1]s 改为 %[3]s")
	errFullWidth  = define(codeSyntax,
		"%[1]s at character %[2]d is a Chinese or typographic mark; write %[3]s", "第 %[2]d 个字符 %[1]s 是全角或中文符号，请改为半角的 %[3]s")

	errTooLong    = define(codeLimit, "a rule may have at most %d characters", "规则不得超过 %d 个字符")
	errTooComplex = define(codeLimit,
		"a rule may have at most %d conditions and operators, nested at most %d deep; a list after in counts as one",
		"规则最多包含 %d 个条件和运算符，嵌套不超过 %d 层；in 后的列表只算一个")

	errUnknownField = define("rule_unknown_field",
		"there is no field %.100q; text goes in quotes, and a missing value is nil", "没有字段 %.100q；文本须加引号，缺失值请写 nil")
	errUnsupported = define("rule_unsupported",
		`rules do not have what is at character %d; a field with dots or spaces in its name is attr("its name")`,
		`规则不支持第 %d 个字符处的写法；名称含点号或空格的字段请写成 attr("字段名")`)
	errOperator = define("rule_unsupported", "rules do not have the operator %s", "规则不支持运算符 %s")
	errFunction = define("rule_unsupported",
		"there is no function %.40q; there are attr, date, days_since, days_until and days_until_anniversary", "没有函数 %.40q；可用的函数有 attr、date、days_since、days_until 和 days_until_anniversary")
	errDate = define("rule_invalid_date", `%.40q is not a date such as "2026-01-31"`, `%.40q 不是有效的日期（如 "2026-01-31"）`)

	errArguments    = define(codeMismatch, "%s takes one argument, as in %s", "%s 只接受一个参数，例如 %s")
	errMismatch     = define(codeMismatch, "%s is %s, and cannot be compared with %s, which is %s", "%s 是%s，不能与 %s（%s）比较")
	errDateMismatch = define(codeMismatch,
		`%s is a date, and %s is not; write a date as date("2026-01-31")`, `%s 是日期，而 %s 不是；日期请写成 date("2026-01-31")`)
	errOperand      = define(codeMismatch, "%s is %s, which %s does not take", "%s 是%s，不能用于 %s")
	errNotCondition = define(codeMismatch,
		"%s is not a condition; compare it with something, and put brackets around what follows ! or not",
		"%s 不是条件；请将它与某个值比较，! 或 not 之后的条件须加括号")
	errNotValue = define(codeMismatch, "the condition at character %d stands where a value belongs", "第 %d 个字符处应为取值，而不是条件")
	errTags     = define(codeMismatch, `test tags as in "vip" in tags, or tags == nil`, `标签请这样判断："vip" in tags 或 tags == nil`)
	errList     = define(codeMismatch,
		`after %s in comes tags or a list of constants, such as ["a", "b"]`, `%s in 之后须为 tags 或常量列表，例如 ["a", "b"]`)
)

// These map what people type, from SQL, spreadsheets and Chinese keyboards, to the syntax of rules.
var (
	otherSpellings = map[string]string{
		"=": "==", "===": "==", "!==": "!=", "<>": "!=", "=>": ">=", "=<": "<=", "&": "&&", "|": "||", "is": "==",
		"and": "&&", "or": "||", "not": "not", "in": "in", "且": "&&", "并且": "&&", "或": "||", "或者": "||",
		"like": "contains", "contains": "contains", "startswith": "startsWith", "endswith": "endsWith",
	}
	typographicMarks = map[string]string{
		"“": `"`, "”": `"`, "‘": `"`, "’": `"`, "「": `"`, "」": `"`, "【": "[", "】": "]", "、": ",",
		"《": "<", "》": ">", "≥": ">=", "≤": "<=", "≠": "!=",
	}
	// token is a quoted text, which may lack its end, a word, a run of operator signs, or any other character.
	token = regexp.MustCompile(`"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|[\pL\pN_$]+|[=!<>]+|[&|]+|\S`)
)

// syntaxProblem converts the parser's error to a problem. The parser's own message is only in English, and for some
// mistakes points at the following token.
func syntaxProblem(text string, err error) *problem.Problem {
	stoppedAt := 0
	cause, located := errors.AsType[*file.Error](err)
	if located {
		stoppedAt = cause.From + 1
	}
	found := errUnfinished.New()
	position, counted := 1, 0
	for _, span := range token.FindAllStringIndex(text, -1) {
		position += len([]rune(text[counted:span[0]]))
		counted = span[0]
		word := text[span[0]:span[1]]
		if mistake := commonMistake(word, position); mistake != nil {
			return mistake
		}
		if position <= stoppedAt && !strings.Contains(cause.Message, "EOF") {
			found = errUnexpected.New(word, position)
		}
	}
	return found
}

func commonMistake(word string, position int) *problem.Problem {
	quote := word[:1]
	narrow := width.Fold.String(word)
	spelling := otherSpellings[strings.ToLower(word)]
	switch {
	case quote == `"` || quote == "'":
		if len(word) == 1 || !strings.HasSuffix(word, quote) {
			return errOpenQuote.New(position)
		}
	case typographicMarks[word] != "":
		return errFullWidth.New(word, position, typographicMarks[word])
	case narrow != word && len(narrow) == 1:
		return errFullWidth.New(word, position, narrow)
	case spelling != "" && spelling != word && word != "and" && word != "or":
		return errRewrite.New(word, position, spelling)
	}
	return nil
}

// positionOf returns a node's position in characters, counted from 1.
func positionOf(node ast.Node) int { return node.Location().From + 1 }
