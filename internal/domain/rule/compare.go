package rule

import (
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

func (c *compiler) compare(operator string, left, right value) (Matcher, error) {
	switch {
	case operator == "==" && right.kind == nilKind:
		return c.missing(left), nil
	case operator == "==" && left.kind == nilKind:
		return c.missing(right), nil
	}
	if err := sameKind(left, right); err != nil {
		return nil, err
	}
	if textTests[operator] != nil && left.kind == field.Text {
		return c.matchTexts(operator, left, right), nil
	}
	test := numberTests[operator]
	lefts, rights := left.numbers, right.numbers
	if test == nil || lefts == nil {
		return nil, errOperand.New(left.source, left.noun(), operator)
	}
	return func(block int) uint64 { return test(lefts(block), rights(block)) }, nil
}

func sameKind(left, right value) error {
	switch {
	case left.kind == tagsKind || right.kind == tagsKind:
		return errTags.New()
	case left.kind == right.kind:
		return nil
	case left.kind == field.Date && right.constant:
		return errDateMismatch.New(left.source, right.source)
	default:
		return errMismatch.New(left.source, left.noun(), right.source, right.noun())
	}
}

func (c *compiler) missing(v value) Matcher {
	switch {
	case v.kind == tagsKind:
		return c.untagged()
	case v.kind == nilKind || v.constant && v.kind == field.Text:
		return always(v.kind == nilKind)
	case v.kind == field.Text:
		return c.textsWhere(v, func(text string) bool { return text == "" })
	case v.kind == field.Date:
		return numbersWhere(v, isBlankDate)
	default:
		return numbersWhere(v, math.IsNaN)
	}
}

func (c *compiler) inList(left value, list *ast.ArrayNode, depth int) (Matcher, error) {
	if left.kind == nilKind || left.kind == tagsKind {
		return nil, errOperand.New(left.source, left.noun(), "in")
	}
	texts, numbers := map[string]bool{}, []float64{}
	for _, node := range list.Nodes {
		terms := c.terms
		item, err := c.value(node, depth)
		switch {
		case err != nil:
			return nil, err
		case !item.constant:
			return nil, errList.New(left.source)
		}
		if err := sameKind(left, item); err != nil {
			return nil, err
		}
		c.terms = terms // List items add no work per row, so they do not count as terms.
		texts[c.normalizeFor(left, item).text] = true
		numbers = append(numbers, item.number)
	}
	if left.kind == field.Text {
		return c.textsWhere(left, func(text string) bool { return (text != "" || left.constant) && texts[text] }), nil
	}
	slices.Sort(numbers)
	return numbersWhere(left, func(number float64) bool {
		_, found := slices.BinarySearch(numbers, number)
		return found && !math.IsNaN(number)
	}), nil
}
