package rule

import (
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/expr-lang/expr/ast"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

const everyRow = ^uint64(0)

var (
	logicalOperators    = []string{"&&", "and", "||", "or"}
	comparisonOperators = []string{"==", "!=", "<", "<=", ">", ">=", "contains", "startsWith", "endsWith"}
)

func isCondition(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.BoolNode:
		return true
	case *ast.UnaryNode:
		return node.Operator == "!" || node.Operator == "not"
	case *ast.BinaryNode:
		return node.Operator == "in" || slices.Contains(logicalOperators, node.Operator) || slices.Contains(comparisonOperators, node.Operator)
	default:
		return false
	}
}

func (c *compiler) condition(node ast.Node, depth int) (Matcher, error) {
	if !isCondition(node) {
		found, err := c.value(node, depth)
		if err != nil {
			return nil, err
		}
		return nil, errNotCondition.New(found.source)
	}
	if err := c.enter(depth); err != nil {
		return nil, err
	}
	switch node := node.(type) {
	case *ast.BoolNode:
		return always(node.Value), nil
	case *ast.UnaryNode:
		inner, err := c.condition(node.Node, depth+1)
		return negate(inner), err
	default:
		return c.binary(node.(*ast.BinaryNode), depth)
	}
}

func (c *compiler) binary(node *ast.BinaryNode, depth int) (Matcher, error) {
	if slices.Contains(logicalOperators, node.Operator) {
		return c.logical(node, depth)
	}
	left, err := c.value(node.Left, depth+1)
	if err != nil {
		return nil, err
	}
	if list, ok := node.Right.(*ast.ArrayNode); ok && node.Operator == "in" {
		return c.inList(left, list, depth+1)
	}
	right, err := c.value(node.Right, depth+1)
	switch {
	case err != nil:
		return nil, err
	case node.Operator == "in":
		return c.inTags(left, right)
	case node.Operator == "!=":
		equal, err := c.compare("==", left, right)
		return negate(equal), err
	default:
		return c.compare(node.Operator, left, right)
	}
}

func (c *compiler) logical(node *ast.BinaryNode, depth int) (Matcher, error) {
	left, err := c.condition(node.Left, leftDepth(node, depth))
	if err != nil {
		return nil, err
	}
	right, err := c.condition(node.Right, depth+1)
	if node.Operator == "||" || node.Operator == "or" {
		return negate(both(negate(left), negate(right))), err
	}
	return both(left, right), err
}

// leftDepth returns the depth of a left operand. A chain such as a || b || c counts as one level.
func leftDepth(node *ast.BinaryNode, depth int) int {
	if left, ok := node.Left.(*ast.BinaryNode); ok && left.Operator == node.Operator {
		return depth
	}
	return depth + 1
}

func (c *compiler) inTags(tag, tags value) (Matcher, error) {
	if tags.kind != tagsKind {
		return nil, errList.New(tag.source)
	}
	if tag.kind != field.Text || !tag.constant {
		return nil, errTags.New()
	}
	return c.rowsOf(c.table.Tags()[field.Key(tag.text)]), nil
}

func (c *compiler) untagged() Matcher {
	if c.noTags == nil {
		c.noTags = negate(c.rowsOf(roaring.FastOr(slices.Collect(maps.Values(c.table.Tags()))...)))
	}
	return c.noTags
}

func (c *compiler) rowsOf(rows *roaring.Bitmap) Matcher {
	if rows == nil {
		return always(false)
	}
	if !c.mayPrepare(8 * int(rows.DenseSize())) { //nolint:gosec // It is a count of rows.
		return func(block int) (found uint64) {
			for i := range BlockSize {
				found |= bit(rows.ContainsInt(block*BlockSize+i)) << i
			}
			return found
		}
	}
	blocks := rows.ToDense()
	return func(block int) uint64 {
		if block >= len(blocks) {
			return 0
		}
		return blocks[block]
	}
}

func always(answer bool) Matcher {
	return func(int) uint64 { return everyRow * bit(answer) }
}

func negate(inner Matcher) Matcher {
	return func(block int) uint64 { return ^inner(block) }
}

func both(left, right Matcher) Matcher {
	return func(block int) uint64 {
		rows := left(block)
		if rows == 0 {
			return 0
		}
		return rows & right(block)
	}
}

// bit compiles to no branch, which matters when half of the rows match.
func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
