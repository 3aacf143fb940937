package rule

import (
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// Names returns the field.Key of each field and each tag that a rule mentions. The rule need only be syntactically
// valid.
func Names(text string) (fields, tags []string) {
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, nil
	}
	var found names
	ast.Walk(&tree.Node, &found)
	return found.fields, found.tags
}

type names struct{ fields, tags []string }

// Visit implements ast.Visitor. It collects fields from their parent nodes, because a function's name is an identifier
// too.
func (n *names) Visit(node *ast.Node) {
	var operands []ast.Node
	switch node := (*node).(type) {
	case *ast.UnaryNode:
		operands = []ast.Node{node.Node}
	case *ast.CallNode:
		operands = node.Arguments
	case *ast.BinaryNode:
		operands = []ast.Node{node.Left, node.Right}
		if tag, ok := node.Left.(*ast.StringNode); ok && field.Key(FieldOf(node.Right)) == field.Tags {
			n.tags = append(n.tags, field.Key(tag.Value))
		}
	}
	for _, operand := range operands {
		if name := FieldOf(operand); name != "" {
			n.fields = append(n.fields, field.Key(name))
		}
	}
}

// FieldOf returns the name, as written, of the field that a node refers to, or "" for any other node.
func FieldOf(node ast.Node) string {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		return node.Value
	case *ast.CallNode:
		if strings.EqualFold(node.Callee.String(), "attr") && len(node.Arguments) == 1 {
			if quoted, ok := node.Arguments[0].(*ast.StringNode); ok {
				return quoted.Value
			}
		}
	}
	return ""
}
