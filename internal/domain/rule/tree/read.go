package tree

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/hongyan-sms/hongyan/internal/domain/rule"
)

var (
	matches = map[string]string{"&&": All, "and": All, "||": Any, "or": Any}
	// These map a rule's operator to a condition's operator, according to what stands beside it.
	afterField = map[string]string{
		"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge",
		"in": "in", "contains": "contains", "startsWith": "starts_with", "endsWith": "ends_with",
	}
	beforeField = map[string]string{"==": "eq", "!=": "ne", "<": "gt", "<=": "ge", ">": "lt", ">=": "le", "in": "has_tag"}
	afterDays   = map[string]string{"<=": withinOrLater, ">": "over_days"}
	afterUntil  = map[string]string{"==": "anniversary_in", "<=": "anniversary_within"}
	beforeNil   = map[string]string{"==": "missing", "!=": "present"}
	afterNot    = map[string]string{"in": "not_in", "contains": "not_contains", "has_tag": "lacks_tag"}
)

// Read returns a rule's tree, without redundant groups. Its errors are those of rule.Parse.
func (c Converter) Read(text string) (RuleNode, error) {
	parsed, err := c.parse(text)
	if err != nil {
		return RuleNode{}, err
	}
	root := c.read(parsed)
	if root.Kind != Group {
		root = groupOf(All, root)
	}
	return root, nil
}

func (c Converter) parse(text string) (ast.Node, error) {
	parsed, err := rule.Parse(text, c.Scope)
	if err != nil {
		return nil, err
	}
	return parsed.Syntax(), nil
}

func (c Converter) read(node ast.Node) RuleNode {
	switch node := node.(type) {
	case *ast.BoolNode:
		if node.Value {
			return groupOf(All)
		}
		return groupOf(Any)
	case *ast.UnaryNode:
		return negation(node.Operator, c.read(node.Node))
	}
	binary := node.(*ast.BinaryNode) // A checked rule has no other conditions.
	if found, ok := c.conditionOf(binary); ok {
		return found
	}
	if matches[binary.Operator] == "" {
		return RuleNode{Kind: Text, Text: binary.String()}
	}
	joined := groupOf(matches[binary.Operator], c.read(binary.Left), c.read(binary.Right))
	if len(joined.Children) == 1 {
		return joined.Children[0]
	}
	return joined
}

// groupOf returns a group of nodes. Nested groups that have the same match and are not negated are flattened into it.
func groupOf(match string, nodes ...RuleNode) RuleNode {
	group := RuleNode{Kind: Group, Match: match, Children: []RuleNode{}}
	for _, node := range nodes {
		if node.Match == match && !node.Negated {
			group.Children = append(group.Children, node.Children...)
		} else {
			group.Children = append(group.Children, node)
		}
	}
	return group
}

func negation(word string, inner RuleNode) RuleNode {
	if opposite := afterNot[inner.Operator]; word == "not" && opposite != "" {
		inner.Operator = opposite
		return inner
	}
	if inner.Kind != Group || inner.Negated {
		inner = groupOf(All, inner)
	}
	inner.Negated = true
	return inner
}

// conditionOf converts a comparison to a condition. It reports false unless Write could turn that condition back into a
// rule.
func (c Converter) conditionOf(node *ast.BinaryNode) (RuleNode, bool) {
	subject, operator, operands := shapeOf(node)
	name, kind := c.lookUp(rule.FieldOf(subject))
	found := RuleNode{Kind: Condition, Field: name, Operator: operator, Values: make([]string, len(operands))}
	for i, operand := range operands {
		value, constant := c.valueOf(operand)
		if !constant {
			return found, false
		}
		found.Values[i] = value
	}
	if _, err := c.condition(found, ""); err != nil {
		return found, false
	}
	return found, operators[operator].values != list || slices.Equal(splitValues(kind, found.Values), found.Values)
}

// shapeOf splits a comparison into a condition's subject, operator and operands. The caller must check that the subject
// is a field and that the operands are constants.
func shapeOf(node *ast.BinaryNode) (subject ast.Node, operator string, operands []ast.Node) {
	lower, _ := node.Left.(*ast.BinaryNode)
	upper, _ := node.Right.(*ast.BinaryNode)
	items, isList := node.Right.(*ast.ArrayNode)
	_, isNil := node.Right.(*ast.NilNode)
	switch since, until := argumentOf("days_since", node.Left), argumentOf("days_until_anniversary", node.Left); {
	// The parser makes two comparisons of a <= x <= b, which share the node x.
	case lower != nil && upper != nil && lower.Right == upper.Left && lower.Operator == "<=" && upper.Operator == "<=":
		return rangeOf(lower.Left, lower.Right, upper.Right)
	case isNil:
		return node.Left, beforeNil[node.Operator], nil
	case isList:
		return node.Left, afterField[node.Operator], items.Nodes
	case since != nil && node.Operator == "<":
		if days, whole := node.Right.(*ast.IntegerNode); whole {
			return since, withinOrLater, []ast.Node{&ast.IntegerNode{Value: days.Value - 1}}
		}
		return since, "", nil
	case since != nil:
		return since, afterDays[node.Operator], []ast.Node{node.Right}
	case until != nil:
		return until, afterUntil[node.Operator], []ast.Node{node.Right}
	case rule.FieldOf(node.Left) != "":
		return node.Left, afterField[node.Operator], []ast.Node{node.Right}
	default:
		return node.Right, beforeField[node.Operator], []ast.Node{node.Left}
	}
}

// rangeOf is shapeOf for lowest <= subject <= highest.
func rangeOf(lowest, subject, highest ast.Node) (ast.Node, string, []ast.Node) {
	if zero, ok := lowest.(*ast.IntegerNode); ok && zero.Value == 0 {
		if date := argumentOf("days_since", subject); date != nil {
			return date, "within_days", []ast.Node{highest}
		}
		if date := argumentOf("days_until", subject); date != nil {
			return date, "next_days", []ast.Node{highest}
		}
	}
	return subject, "between", []ast.Node{lowest, highest}
}
