package tree

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var (
	errNumber = problem.Define(problem.Invalid, "rule_invalid_value", "%.40q is not a number", "%.40q 不是数字")
	errDays   = problem.Define(problem.Invalid, "rule_invalid_value", "%.40q is not a whole number of days", "%.40q 不是有效的天数")
	errDate   = problem.Define(problem.Invalid, "rule_invalid_date", "%.40q is not a date such as 2026-01-31", "%.40q 不是有效的日期（如 2026-01-31）")
	errTags   = problem.Define(problem.Invalid, "rule_invalid_value", "give each tag a condition of its own", "一个条件只能填一个标签，请为每个标签分别添加条件")
)

var dayCountOperators = []string{"within_days", withinOrLater, "next_days", "over_days", "anniversary_in", "anniversary_within"}

// separators are what people type or paste between the values of a list.
const separators = ",，、;；\t\r\n"

// splitValues splits each value of a list that contains separators. The comma in a number such as 1,000 is not a
// separator.
func splitValues(kind field.Type, values []string) (split []string) {
	for _, value := range values {
		_, isNumber := field.Digits(strings.TrimSpace(value))
		if !strings.ContainsAny(value, separators) || kind == field.Number && isNumber && !strings.Contains(value, "，") {
			split = append(split, value)
			continue
		}
		for piece := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if piece = strings.TrimSpace(piece); piece != "" {
				split = append(split, piece)
			}
		}
	}
	return split
}

// literal writes one value of a condition on a field.
func (c Converter) literal(name string, kind field.Type, operator, value string) (string, error) {
	trimmed := strings.TrimSpace(value)
	switch {
	case value == "" || trimmed == "" && kind != field.Text:
		return "", errRequired.New()
	case slices.Contains(dayCountOperators, operator):
		days, err := strconv.ParseUint(trimmed, 10, 31)
		if err != nil {
			return "", errDays.New(value)
		}
		return strconv.FormatUint(days, 10), nil
	case kind == field.Number:
		number, ok := kind.Measure(trimmed)
		if !ok {
			return "", errNumber.New(value)
		}
		return formatNumber(number), nil
	case kind == field.Date:
		day, ok := c.readDay(trimmed)
		if !ok {
			return "", errDate.New(value)
		}
		return "date(" + strconv.Quote(day) + ")", nil
	case kind == tagsType && strings.ContainsAny(trimmed, ",，、;；|"): // No tag contains a separator, and a list could mean either all or any.
		return "", errTags.New()
	case name == field.Phone && slices.Contains([]string{"eq", "ne", "in", "not_in"}, operator):
		if _, err := phone.Parse(value, c.Region); err != nil { // An invalid number could match no customer.
			return "", err
		}
	}
	return strconv.Quote(value), nil
}

// valueOf reverses literal.
func (c Converter) valueOf(node ast.Node) (string, bool) {
	switch node := node.(type) {
	case *ast.StringNode:
		return node.Value, true
	case *ast.IntegerNode:
		return strconv.Itoa(node.Value), true
	case *ast.FloatNode:
		return formatNumber(node.Value), true
	case *ast.UnaryNode:
		digits, ok := c.valueOf(node.Node)
		return "-" + digits, ok && node.Operator == "-"
	}
	if quoted, ok := argumentOf("date", node).(*ast.StringNode); ok {
		return c.readDay(strings.TrimSpace(quoted.Value))
	}
	return "", false
}

func formatNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// readDay drops a time of day, which rules do not compare.
func (c Converter) readDay(text string) (string, bool) {
	stored, ok := field.ReadDate(field.InZone(text, c.Now.Location()))
	return stored[:min(len(stored), len(time.DateOnly))], ok
}

// reference writes a field's name, bare if the parser reads it back as that name.
func reference(name string) string {
	if parsed, err := parser.Parse(name); err == nil {
		if word, ok := parsed.Node.(*ast.IdentifierNode); ok && word.Value == name {
			return name
		}
	}
	return "attr(" + strconv.Quote(name) + ")"
}

// argumentOf returns nil unless a node calls the function. In a rule that was checked, every call has one argument.
func argumentOf(function string, node ast.Node) ast.Node {
	switch call := node.(type) {
	case *ast.BuiltinNode:
		if call.Name == function {
			return call.Arguments[0]
		}
	case *ast.CallNode:
		if strings.EqualFold(call.Callee.String(), function) {
			return call.Arguments[0]
		}
	}
	return nil
}
