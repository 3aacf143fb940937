package rule

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/hongyan-sms/hongyan/internal/field"
)

// examples has a use of every function.
var examples = map[string]string{
	"attr":       `attr("first order")`,
	"date":       `date("2026-01-31")`,
	"days_since": "days_since(last_order)",
}

func (c *compiler) call(name string, arguments []ast.Node, depth int) (value, error) {
	function := strings.ToLower(name)
	if examples[function] == "" {
		return value{}, errFunction.New(name)
	}
	if len(arguments) != 1 {
		return value{}, errArguments.New(function, examples[function])
	}
	if function == "days_since" {
		return c.daysSince(arguments[0], depth)
	}
	quoted, ok := arguments[0].(*ast.StringNode)
	if !ok {
		return value{}, errArguments.New(function, examples[function])
	}
	if function == "attr" {
		return c.column(quoted.Value)
	}
	day, ok := field.Date.Measure(strings.TrimSpace(quoted.Value))
	if !ok {
		return value{}, errDate.New(quoted.Value)
	}
	return constantNumber(field.Date, "date("+constantText(quoted.Value).source+")", day), nil
}

func (c *compiler) daysSince(argument ast.Node, depth int) (value, error) {
	if err := c.enter(depth); err != nil {
		return value{}, err
	}
	date, err := c.value(argument, depth+1)
	if err != nil {
		return value{}, err
	}
	if date.kind != field.Date {
		return value{}, errOperand.New(date.source, date.noun(), "days_since")
	}
	today := constantNumber(field.Date, "today", field.Day(c.Now))
	return calculate("days_since("+date.source+")", operations["-"], today, date), nil
}
