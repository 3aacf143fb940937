package rule

import (
	"fmt"
	"strconv"

	"github.com/expr-lang/expr/ast"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The kinds of value other than the types of attributes.
const (
	nilKind  field.Type = "nil"
	tagsKind field.Type = "tags"
)

const maxQuoteLength = 60

// value is one side of a comparison.
type value struct {
	kind field.Type
	// source is the text by which error messages refer to the value.
	source  string
	isPhone bool

	// A constant also has its number or its text.
	constant bool
	number   float64
	text     string

	numbers func(block int) *Numbers
	// fractions is set on the result of arithmetic, whose numbers are rounded.
	fractions  func(block int) *fractions
	codes      func(block int) *Codes
	dictionary Dictionary
}

func (v value) noun() *problem.Problem {
	if v.kind == nilKind {
		return &problem.Problem{English: "no value", Chinese: "缺失值"}
	}
	if v.kind == tagsKind {
		return &problem.Problem{English: "a list", Chinese: "列表"}
	}
	return v.kind.Noun()
}

func constantNumber(kind field.Type, source string, number float64) value {
	var same Numbers
	for i := range same {
		same[i] = number
	}
	return value{kind: kind, source: source, constant: true, number: number, numbers: func(int) *Numbers { return &same }}
}

func constantText(text string) value {
	var zeros Codes
	return value{
		kind: field.Text, source: fmt.Sprintf("%.*q", maxQuoteLength, text), constant: true, text: text,
		codes: func(int) *Codes { return &zeros }, dictionary: oneText(text),
	}
}

func (c *compiler) value(node ast.Node, depth int) (value, error) {
	if isCondition(node) {
		if _, err := c.condition(node, depth); err != nil {
			return value{}, err
		}
		return value{}, errNotValue.New(positionOf(node))
	}
	switch node := node.(type) {
	case *ast.NilNode:
		return value{kind: nilKind, source: "nil"}, nil
	case *ast.IntegerNode:
		return constantNumber(field.Number, strconv.Itoa(node.Value), float64(node.Value)), nil
	case *ast.FloatNode:
		return constantNumber(field.Number, fmt.Sprint(node.Value), node.Value), nil
	case *ast.StringNode:
		return constantText(node.Value), nil
	case *ast.IdentifierNode:
		return c.column(node.Value)
	case *ast.UnaryNode:
		return c.arithmetic(&ast.BinaryNode{Operator: node.Operator, Left: &ast.IntegerNode{}, Right: node.Node}, depth)
	case *ast.BinaryNode:
		return c.arithmetic(node, depth)
	case *ast.BuiltinNode:
		return c.call(node.Name, node.Arguments, depth)
	case *ast.CallNode:
		if callee, ok := node.Callee.(*ast.IdentifierNode); ok {
			return c.call(callee.Value, node.Arguments, depth)
		}
	}
	return value{}, errUnsupported.New(positionOf(node))
}

func (c *compiler) column(name string) (value, error) {
	key := field.Key(name)
	found := value{kind: c.Types[key], source: name, isPhone: key == field.Phone}
	switch {
	case key == field.Tags:
		found.kind = tagsKind
	case key == field.Name || key == field.Phone || found.kind == field.Text:
		codes, dictionary := c.table.Texts(key)
		found.kind = field.Text
		found.dictionary = dictionary
		found.codes = func(block int) *Codes { return &codes[block] }
	case found.kind == field.Number || found.kind == field.Date:
		numbers := c.table.Numbers(key)
		found.numbers = func(block int) *Numbers { return &numbers[block] }
	default:
		return value{}, errUnknownField.New(name)
	}
	return found, nil
}

func (c *compiler) arithmetic(node *ast.BinaryNode, depth int) (value, error) {
	if operations[node.Operator] == nil {
		return value{}, errOperator.New(node.Operator)
	}
	if err := c.enter(depth); err != nil {
		return value{}, err
	}
	left, err := c.value(node.Left, leftDepth(node, depth))
	if err != nil {
		return value{}, err
	}
	right, err := c.value(node.Right, depth+1)
	if err != nil {
		return value{}, err
	}
	for _, operand := range []value{left, right} {
		if operand.kind != field.Number {
			return value{}, errOperand.New(operand.source, operand.noun(), node.Operator)
		}
	}
	source := fmt.Sprintf("%.*s", maxQuoteLength, left.source+" "+node.Operator+" "+right.source)
	return calculate(source, operations[node.Operator], left, right), nil
}
