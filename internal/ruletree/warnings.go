package ruletree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/rule"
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
}

// Visit implements ast.Visitor.
func (j *joinedValues) Visit(node *ast.Node) {
	comparison, ok := (*node).(*ast.BinaryNode)
	if !ok {
		return
	}
	subject, operator, operands := shapeOf(comparison)
	name, kind := j.lookUp(rule.FieldOf(subject))
	meant := RuleNode{Kind: Condition, Field: name, Operator: map[string]string{"in": "in", "eq": "in", "ne": "not_in"}[operator]}
	for _, operand := range operands {
		value, _ := j.valueOf(operand)
		meant.Values = append(meant.Values, value)
	}
	if kind != field.Text || meant.Operator == "" || len(entries(kind, meant.Values)) <= len(meant.Values) {
		return
	}
	if text, err := j.condition(meant, ""); err == nil {
		j.found = append(j.found, RuleWarning{Code: "joined_values", Field: name, Suggestion: text})
	}
}
