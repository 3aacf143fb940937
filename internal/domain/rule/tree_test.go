package rule_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/domain/rule/tree"
)

// These tests cover package tree. They are here because they need this package's table and random rules.

// converter knows the attributes of scope, and more of the type text.
func converter(more ...string) tree.Converter {
	c := tree.Converter{Scope: scope, Names: map[string]string{}}
	c.Types = maps.Clone(scope.Types)
	for key := range c.Types {
		c.Names[key] = key
	}
	for _, name := range more {
		c.Types[field.Key(name)], c.Names[field.Key(name)] = field.Text, name
	}
	return c
}

func TestATreePicksTheSameRowsAsItsText(t *testing.T) {
	c := converter()
	rapid.Check(t, func(t *rapid.T) {
		rows := randomRows(t, 64)
		for range 10 {
			condition := randomCondition(t, 3)
			tree, err := c.Read(condition.text)
			require.NoError(t, err)
			text, err := c.Write(tree)
			require.NoError(t, err, condition.text)
			parsed, err := rule.Parse(text, scope)
			require.NoError(t, err)
			require.Equal(t, rows.where(condition.meaning), rows.matching(parsed), "%s became %s", condition.text, text)
		}
	})
}

var oddNames = []string{"Home Town", "in", "not", "nil", "true", "let", "if", "date", "len", "attr", "$env", "a-b", "1st", `"\`, "a//b", "`a`", "Ω"}

func randomLeaf(t *rapid.T) tree.RuleNode {
	name, operator, values := pick(t, slices.Concat(oddNames, []string{"name"})...), "", rapid.StringN(1, 8, -1)
	switch pick(t, field.Text, field.Number, field.Date, "days", "tags") {
	case field.Text:
		operator = pick(t, "eq", "ne", "in", "not_in", "contains", "not_contains", "starts_with", "ends_with", "missing", "present")
		if operator == "in" || operator == "not_in" { // A list's value is split at these.
			values = values.Filter(func(value string) bool { return !strings.ContainsAny(value, ",，、;；\t\r\n") })
		}
	case field.Number:
		name, operator = pick(t, "积分", "emp.var.rate"), pick(t, "eq", "ne", "lt", "le", "gt", "ge", "between", "in", "not_in")
		values = rapid.StringMatching(`-?[1-9]\d{0,8}(\.\d{0,3}[1-9])?`)
	case field.Date:
		name, operator, values = "last_order", pick(t, "eq", "lt", "between", "not_in", "missing"), rapid.SampledFrom(someDates[1:])
	case "days":
		name, operator, values = "last_order", pick(t, "within_days", "within_days_or_later", "next_days", "over_days", "anniversary_in", "anniversary_within"), rapid.SampledFrom([]string{"0", "30"})
	default:
		name, operator, values = "tags", pick(t, "has_tag", "lacks_tag", "present"), rapid.StringMatching(`[a-z"\\会员]{1,5}`)
	}
	count := 1 + map[string]int{"missing": -1, "present": -1, "between": 1, "in": 2}[operator]
	leaf := tree.RuleNode{Kind: tree.Condition, Field: name, Operator: operator, Values: make([]string, count)}
	for i := range count {
		leaf.Values[i] = values.Draw(t, "value")
	}
	return leaf
}

func randomGroup(t *rapid.T, depth int) tree.RuleNode {
	group := tree.RuleNode{Kind: tree.Group, Match: pick(t, tree.All, tree.Any), Negated: pick(t, false, true)}
	for range pick(t, 0, 1, 2, 3) {
		child := tree.RuleNode{Kind: tree.Text, Text: "spend - (积分 - 1) > spend"}
		if choice := pick(t, 0, 1, 2, 3); choice == 0 && depth > 0 {
			child = randomGroup(t, depth-1)
		} else if choice > 1 {
			child = randomLeaf(t)
		}
		group.Children = append(group.Children, child)
	}
	return group
}

func leavesOf(node tree.RuleNode) (leaves []tree.RuleNode) {
	if node.Kind != tree.Group {
		return []tree.RuleNode{node}
	}
	for _, child := range node.Children {
		leaves = append(leaves, leavesOf(child)...)
	}
	return leaves
}

func TestATreeComesBackFromItsText(t *testing.T) {
	c := converter(oddNames...)
	rapid.Check(t, func(t *rapid.T) {
		again := func(tree tree.RuleNode) tree.RuleNode {
			text, err := c.Write(tree)
			require.NoError(t, err)
			tree, err = c.Read(text)
			require.NoError(t, err, text)
			return tree
		}
		drawn := randomGroup(t, 3)
		tidied := again(drawn)
		require.Equal(t, leavesOf(drawn), leavesOf(tidied))
		require.Equal(t, tidied, again(tidied))
	})
}
