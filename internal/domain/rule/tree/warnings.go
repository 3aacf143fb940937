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

// RuleWarning is a part of a rule that works, but may not pick those whom its writer meant.
type RuleWarning struct {
	Code       string `json:"code" enum:"includes_future,joined_values" doc:"The last so many days also take in every future date; or what looks like several values is read as one."`
	Field      string `json:"field"`
	Suggestion string `json:"suggestion" doc:"The condition that was probably meant."`
}

// Warnings returns those of a rule, and none if it makes no sense.
func (c Converter) Warnings(text string) []RuleWarning {
	parsed, err := c.parse(text)
	if err != nil {
		return nil
	}
	joined := joinedValues{Converter: c}
	ast.Walk(&parsed, &joined)
	return append(c.futureDates(c.read(parsed), nil), joined.found...)
}

// futureDates takes the other conditions that hold wherever the node does.
func (c Converter) futureDates(node RuleNode, beside []RuleNode) (found []RuleWarning) {
	if node.Operator == withinOrLater && !slices.ContainsFunc(beside, func(other RuleNode) bool { return limits(other, node.Field) }) {
		meant := fmt.Sprintf(operators["within_days"].format, reference(node.Field), node.Values[0])
		return []RuleWarning{{Code: "includes_future", Field: node.Field, Suggestion: meant}}
	}
	if node.Match == All {
		beside = slices.Concat(beside, node.Children)
	}
	for _, child := range node.Children {
		found = append(found, c.futureDates(child, beside)...)
	}
	return found
}

// limits reports whether a condition says how late a date may be.
func limits(node RuleNode, name string) bool {
	return node.Field == name && slices.Contains([]string{"over_days", "within_days", "next_days", "lt", "le", "between"}, node.Operator) ||
		strings.Contains(field.Key(node.Text), field.Key("days_since("+reference(name)+")"))
}

type joinedValues struct {
	Converter
	found []RuleWarning
	// last is the comparison that the last of them is about.
	last ast.Node
}

// Visit implements ast.Visitor. It meets a negation just after what that negates.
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
	meant := RuleNode{Kind: Condition, Field: name, Operator: cmp.Or(map[string]string{"eq": "in", "ne": "not_in"}[operator], operator)}
	var given []string
	for _, operand := range operands {
		value, _ := j.valueOf(operand)
		given = append(given, value)
	}
	for _, entry := range entries(kind, given) {
		meant.Values = append(meant.Values, looseEntries(name, entry)...)
	}
	var (
		text string
		err  error
	)
	switch {
	case kind != field.Text || len(meant.Values) <= len(given):
		return
	case partJoints[operator] != "":
		text, err = j.forEach(meant, meant.Values, "")
	case operators[meant.Operator].values == list:
		text, err = j.condition(meant, "")
	}
	if err == nil && text != "" {
		j.found, j.last = append(j.found, RuleWarning{Code: "joined_values", Field: name, Suggestion: text}), comparison
	}
}

// These may be one value too, so they are never split for their writer. New York, N/A and 138 0013 are no lists.
var (
	chineseList = regexp.MustCompile(`^\p{Han}+(?:[\s\x{3000}/／|｜]+\p{Han}+)+$`)
	wordList    = regexp.MustCompile(`^\pL[\pL ]+(?:[/／|｜] ?\pL[\pL ]+)+$`)
	numberList  = regexp.MustCompile(`^(?:1\d\d(?:[ /|]+1\d\d)+|\d{4}(?:[/|]\d{4})+|\+?\d{10,}(?:[ /|]+\+?\d{10,})+)$`)
)

// looseEntries splits a value that looks like a list with slashes, bars or spaces.
func looseEntries(name, value string) []string {
	marks := "/／|｜"
	switch trimmed := strings.TrimSpace(value); {
	case chineseList.MatchString(trimmed), name == field.Phone && numberList.MatchString(trimmed):
		marks += " \u3000"
	case !wordList.MatchString(trimmed):
		return []string{value}
	}
	return xslices.Map(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(marks, r) }), strings.TrimSpace)
}
