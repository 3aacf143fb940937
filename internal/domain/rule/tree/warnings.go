package tree

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

// RuleWarning is a part of a rule that is valid, but may not select the customers that its author intended.
type RuleWarning struct {
	Code       string `json:"code" enum:"includes_future,joined_values" doc:"The last so many days also take in every future date; or what looks like several values is read as one."`
	Field      string `json:"field"`
	Suggestion string `json:"suggestion" doc:"The condition that was probably meant."`
}

// Warnings returns a rule's warnings. An invalid rule has none.
func (c Converter) Warnings(text string) []RuleWarning {
	parsed, err := c.parse(text)
	if err != nil {
		return nil
	}
	joined := joinedValues{Converter: c}
	ast.Walk(&parsed, &joined)
	return append(c.futureDates(c.read(parsed), nil), joined.found...)
}

// futureDates warns of each withinOrLater condition whose date has no upper bound. beside holds the conditions that are
// ANDed with node.
func (c Converter) futureDates(node RuleNode, beside []RuleNode) (found []RuleWarning) {
	if node.Operator == withinOrLater && !slices.ContainsFunc(beside, func(other RuleNode) bool { return hasUpperBound(other, node.Field) }) {
		suggested := fmt.Sprintf(operators["within_days"].format, reference(node.Field), node.Values[0])
		return []RuleWarning{{Code: "includes_future", Field: node.Field, Suggestion: suggested}}
	}
	if node.Match == All {
		beside = slices.Concat(beside, node.Children)
	}
	for _, child := range node.Children {
		found = append(found, c.futureDates(child, beside)...)
	}
	return found
}

// hasUpperBound reports whether a condition limits how late the named date may be.
func hasUpperBound(node RuleNode, name string) bool {
	return node.Field == name && slices.Contains([]string{"over_days", "within_days", "next_days", "lt", "le", "between"}, node.Operator) ||
		strings.Contains(field.Key(node.Text), field.Key("days_since("+reference(name)+")"))
}

// joinedValues is an ast.Visitor that warns of single values that look like lists.
type joinedValues struct {
	Converter
	found []RuleWarning
	// last is the comparison that the latest warning is about.
	last ast.Node
}

// Visit implements ast.Visitor. A negation is visited right after its operand.
func (j *joinedValues) Visit(node *ast.Node) {
	switch node := (*node).(type) {
	case *ast.BinaryNode:
		j.check(node)
	case *ast.UnaryNode:
		if node.Node == j.last {
			last := &j.found[len(j.found)-1]
			last.Suggestion = "!(" + last.Suggestion + ")"
		}
	}
}

func (j *joinedValues) check(comparison *ast.BinaryNode) {
	subject, operator, operands := shapeOf(comparison)
	name, kind := j.lookUp(rule.FieldOf(subject))
	suggested := RuleNode{Kind: Condition, Field: name, Operator: cmp.Or(map[string]string{"eq": "in", "ne": "not_in"}[operator], operator)}
	var given []string
	for _, operand := range operands {
		value, _ := j.valueOf(operand)
		given = append(given, value)
	}
	for _, entry := range splitValues(kind, given) {
		suggested.Values = append(suggested.Values, splitLooseList(name, entry)...)
	}
	var (
		text string
		err  error
	)
	switch {
	case kind != field.Text || len(suggested.Values) <= len(given):
		return
	case substringJoiners[operator] != "":
		text, err = j.joinConditions(suggested, suggested.Values, "")
	case operators[suggested.Operator].values == list:
		text, err = j.condition(suggested, "")
	}
	if err == nil && text != "" {
		j.found = append(j.found, RuleWarning{Code: "joined_values", Field: name, Suggestion: text})
		j.last = comparison
	}
}

// These patterns match text that looks like a list. Such text may also be one value, so it causes a warning and is
// never split. "New York", "N/A" and "138 0013" do not match.
var (
	chineseList = regexp.MustCompile(`^\p{Han}+(?:[\s\x{3000}/／|｜]+\p{Han}+)+$`)
	wordList    = regexp.MustCompile(`^\pL[\pL ]+(?:[/／|｜] ?\pL[\pL ]+)+$`)
	numberList  = regexp.MustCompile(`^(?:1\d\d(?:[ /|]+1\d\d)+|\d{4}(?:[/|]\d{4})+|\+?\d{10,}(?:[ /|]+\+?\d{10,})+)$`)
)

// splitLooseList splits a value that looks like a list with slashes, bars or spaces.
func splitLooseList(name, value string) []string {
	marks := "/／|｜"
	switch trimmed := strings.TrimSpace(value); {
	case chineseList.MatchString(trimmed), name == field.Phone && numberList.MatchString(trimmed):
		marks += " \u3000"
	case !wordList.MatchString(trimmed):
		return []string{value}
	}
	return xslices.Map(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(marks, r) }), strings.TrimSpace)
}
