package tree

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/hongyan-sms/hongyan/internal/domain/rule"
)

var (
	matches = map[string]string{"&&": All, "and": All, "||": Any, "or": Any}
	// The operators of conditions, by how a rule spells them after a field, before one, and after other things.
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

// Read returns a rule's tree, with no group that makes no difference. Its errors are those of rule.Parse.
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

// groupOf takes in the children of those groups that join theirs in the same way.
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

// conditionOf finds only conditions that can be written again.
func (c Converter) conditionOf(node *ast.BinaryNode) (RuleNode, bool) {
	subject, operator, operands := shapeOf(node)
	name, kind := c.lookUp(rule.FieldOf(subject))
	found := RuleNode{Kind: Condition, Field: name, Operator: operator, Values: make([]string, len(operands))}
	for i, operand := range operands {
		var constant bool
		if found.Values[i], constant = c.valueOf(operand); !constant {
			return found, false
		}
	}
	_, err := c.condition(found, "")
	return found, err == nil && (operators[operator].values != list || slices.Equal(entries(kind, found.Values), found.Values))
}

// shapeOf returns the condition that a node would be, were its subject a field and its operands constants.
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
