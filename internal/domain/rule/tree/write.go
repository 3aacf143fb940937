package tree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const maxDepth = 32

var (
	errRequired = problem.Define(problem.Invalid, "required", "this field is required", "此字段为必填项")
	errRoot     = problem.Define(problem.Invalid, "rule_invalid_tree", "the root of a tree is a group", "最外层须为条件组")
	errDeep     = problem.Define(problem.Invalid, "rule_too_large", "groups may be nested at most %d deep", "条件组最多嵌套 %d 层")
	errField    = problem.Define(problem.Invalid, "rule_unknown_field", "there is no field %.100q", "没有字段 %.100q")
	errOperator = problem.Define(problem.Invalid, "rule_type_mismatch", "%.100q cannot be compared in this way", "%.100q 不能使用这种比较方式")
	errSurplus  = problem.Define(problem.Invalid, "rule_invalid_value", "this is one value more than the condition takes", "此条件不需要这个取值")
)

// Write returns a tree's rule. An error is a problem whose field is the path of the faulty node, starting at "tree".
func (c Converter) Write(root RuleNode) (string, error) {
	if root.Kind != Group {
		return "", errRoot.New().At("tree.kind")
	}
	text, err := c.group(root, "tree", 0)
	if err != nil {
		return "", err
	}
	_, err = rule.Parse(text, c.Scope) // The whole may be too large.
	return text, problem.In("tree", err)
}

// group writes a group with no brackets around it.
func (c Converter) group(g RuleNode, at string, depth int) (string, error) {
	joiner, empty := " && ", "true"
	switch {
	case depth > maxDepth:
		return "", errDeep.New(maxDepth).At(at)
	case g.Match == Any:
		joiner, empty = " || ", "false"
	case g.Match != All:
		return "", errRequired.New().At(at + ".match")
	}
	parts := make([]string, len(g.Children))
	for i, child := range g.Children {
		var err error
		if parts[i], err = c.child(child, fmt.Sprintf("%s.children[%d]", at, i), depth+1); err != nil {
			return "", err
		}
	}
	text := strings.Join(parts, joiner)
	if len(parts) == 0 {
		text = empty
	}
	if g.Negated {
		text = "!(" + text + ")"
	}
	return text, nil
}

func (c Converter) child(node RuleNode, at string, depth int) (string, error) {
	if node.Kind == Text {
		// The text is parsed and formatted again, so that a comment or a low-precedence operator in it cannot affect
		// its siblings.
		parsed, err := c.parse(node.Text)
		if err != nil {
			return "", problem.In(at+".text", err)
		}
		node = c.read(parsed)
		if node.Kind == Text {
			return node.Text, nil
		}
	}
	if node.Kind == Condition {
		return c.condition(node, at)
	}
	text, err := c.group(node, at, depth)
	if !node.Negated && len(node.Children) > 1 {
		text = "(" + text + ")"
	}
	return text, err
}

func (c Converter) condition(node RuleNode, at string) (string, error) {
	name, kind := c.lookUp(node.Field)
	op, known := operators[node.Operator]
	wanted := op.values
	if wanted == list {
		wanted = max(1, len(node.Values))
	}
	valueAt := func(i int) string { return fmt.Sprintf("%s.values[%d]", at, i) }
	switch {
	case node.Field == "":
		return "", errRequired.New().At(at + ".field")
	case kind == "":
		return "", errField.New(node.Field).At(at + ".field")
	case !known:
		return "", errRequired.New().At(at + ".operator")
	case !slices.Contains(op.types, kind):
		return "", errOperator.New(name).At(at + ".operator")
	case len(node.Values) < wanted:
		return "", errRequired.New().At(valueAt(len(node.Values)))
	case len(node.Values) > wanted:
		return "", errSurplus.New().At(valueAt(wanted))
	}
	if pieces := splitValues(kind, node.Values); name == field.Phone && substringJoiners[node.Operator] != "" && len(pieces) > 1 { // No phone number contains a separator.
		return c.joinConditions(node, pieces, at)
	}
	var values []string
	for i, given := range node.Values {
		pieces := []string{given}
		if split := splitValues(kind, pieces); op.values == list && split != nil {
			pieces = split
		}
		for _, piece := range pieces {
			value, err := c.literal(name, kind, node.Operator, piece)
			if err != nil {
				return "", problem.In(valueAt(i), err)
			}
			values = append(values, value)
		}
	}
	if op.values == list {
		values = []string{strings.Join(values, ", ")}
	}
	arguments := []any{reference(name)}
	for _, value := range values {
		arguments = append(arguments, value)
	}
	return fmt.Sprintf(op.format, arguments...), nil
}

// substringJoiners maps each substring operator to the logical operator that joins its conditions for several values.
var substringJoiners = map[string]string{"starts_with": " || ", "ends_with": " || ", "contains": " || ", "not_contains": " && "}

// joinConditions writes one substring condition for each value, and joins them.
func (c Converter) joinConditions(node RuleNode, values []string, at string) (string, error) {
	conditions := make([]string, len(values))
	for i := range values {
		node.Values = values[i : i+1]
		text, err := c.condition(node, at)
		if err != nil {
			return "", err
		}
		conditions[i] = text
	}
	return "(" + strings.Join(conditions, substringJoiners[node.Operator]) + ")", nil
}
