// Package tree converts between a rule's text and the tree of groups and conditions that a visual builder shows. Both
// forms select the same customers. A part that no condition can express stays in the tree as a text node.
package tree

import (
	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
)

// The kinds of node, and how a group joins its children.
const (
	Group     = "group"
	Condition = "condition"
	Text      = "text"

	All = "all"
	Any = "any"
)

// RuleNode is a group, a condition, or a piece of rule text.
type RuleNode struct {
	Kind string `json:"kind" enum:"group,condition,text"`

	Match    string     `json:"match,omitempty" enum:"all,any" doc:"Of a group. With no children, all is everyone and any is nobody."`
	Negated  bool       `json:"negated,omitempty" doc:"Of a group."`
	Children []RuleNode `json:"children,omitzero" required:"false" nullable:"false" doc:"Of a group."`

	Field    string   `json:"field,omitempty" doc:"Of a condition: name, phone, tags or an attribute."`
	Operator string   `json:"operator,omitempty" enum:"eq,ne,lt,le,gt,ge,between,in,not_in,contains,not_contains,starts_with,ends_with,missing,present,has_tag,lacks_tag,within_days,within_days_or_later,next_days,over_days,anniversary_in,anniversary_within"`
	Values   []string `json:"values,omitzero" required:"false" nullable:"false" doc:"Of a condition. The field's type says how they are read."`

	Text string `json:"text,omitempty" doc:"A part of the rule that no condition can say."`
}

// Converter converts one merchant's rules.
type Converter struct {
	rule.Scope
	// Names holds each attribute's own spelling, by its field.Key.
	Names map[string]string
}

// tagsType stands for the type of the field tags.
const tagsType field.Type = "tags"

// operator describes an operator of conditions.
type operator struct {
	// format takes the field, and then the values or their list.
	format string
	values int
	types  []field.Type
}

// withinOrLater is the operator for days_since(x) <= n, which also matches every future date.
const withinOrLater = "within_days_or_later"

// list, as an operator's count of values, means one or more.
const list = -1

var (
	plain    = []field.Type{field.Text, field.Number, field.Date}
	ordered  = []field.Type{field.Number, field.Date}
	anything = []field.Type{field.Text, field.Number, field.Date, tagsType}
	texts    = []field.Type{field.Text}
	dates    = []field.Type{field.Date}
	tags     = []field.Type{tagsType}

	operators = map[string]operator{
		"eq":           {"%s == %s", 1, plain},
		"ne":           {"%s != %s", 1, plain},
		"lt":           {"%s < %s", 1, ordered},
		"le":           {"%s <= %s", 1, ordered},
		"gt":           {"%s > %s", 1, ordered},
		"ge":           {"%s >= %s", 1, ordered},
		"between":      {"%[2]s <= %[1]s <= %[3]s", 2, ordered},
		"in":           {"%s in [%s]", list, plain},
		"not_in":       {"%s not in [%s]", list, plain},
		"contains":     {"%s contains %s", 1, texts},
		"not_contains": {"%s not contains %s", 1, texts},
		"starts_with":  {"%s startsWith %s", 1, texts},
		"ends_with":    {"%s endsWith %s", 1, texts},
		"missing":      {"%s == nil", 0, anything},
		"present":      {"%s != nil", 0, anything},
		"has_tag":      {"%[2]s in %[1]s", 1, tags},
		"lacks_tag":    {"%[2]s not in %[1]s", 1, tags},
		"within_days":  {"0 <= days_since(%s) <= %s", 1, dates},
		"next_days":    {"0 <= days_until(%s) <= %s", 1, dates},
		"over_days":    {"days_since(%s) > %s", 1, dates},

		withinOrLater:        {"days_since(%s) <= %s", 1, dates},
		"anniversary_in":     {"days_until_anniversary(%s) == %s", 1, dates},
		"anniversary_within": {"days_until_anniversary(%s) <= %s", 1, dates},
	}
)

// lookUp returns a field's own spelling and its type, which is empty if there is no such field.
func (c Converter) lookUp(name string) (string, field.Type) {
	switch key := field.Key(name); key {
	case field.Name, field.Phone:
		return key, field.Text
	case field.Tags:
		return key, tagsType
	default:
		return c.Names[key], c.Types[key]
	}
}
