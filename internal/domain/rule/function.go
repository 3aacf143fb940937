package rule

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// examples holds an example call of every function, for error messages. It is also the list of valid functions.
var examples = map[string]string{
	"attr":       `attr("first order")`,
	"date":       `date("2026-01-31")`,
	"days_since": "days_since(last_order)",
	"days_until": "days_until(expiry)",

	"days_until_anniversary": "days_until_anniversary(birthday)",
}

func (c *compiler) call(name string, arguments []ast.Node, depth int) (value, error) {
	function := strings.ToLower(name)
	if examples[function] == "" {
		return value{}, errFunction.New(name)
	}
	if len(arguments) != 1 {
		return value{}, errArguments.New(function, examples[function])
	}
	switch function {
	case "days_since":
		return c.dateFunction(function, arguments[0], depth, func(today, date float64) float64 { return today - date })
	case "days_until":
		return c.dateFunction(function, arguments[0], depth, func(today, date float64) float64 { return date - today })
	case "days_until_anniversary":
		return c.dateFunction(function, arguments[0], depth, untilAnniversary(c.Now))
	}
	quoted, ok := arguments[0].(*ast.StringNode)
	if !ok {
		return value{}, errArguments.New(function, examples[function])
	}
	if function == "attr" {
		return c.column(quoted.Value)
	}
	day, ok := field.Date.Measure(field.InZone(strings.TrimSpace(quoted.Value), c.Now.Location()))
	if !ok {
		return value{}, errDate.New(quoted.Value)
	}
	return constantNumber(field.Date, "date("+constantText(quoted.Value).source+")", day), nil
}

// dateFunction compiles a function of today and a date argument.
func (c *compiler) dateFunction(function string, argument ast.Node, depth int, days func(today, date float64) float64) (value, error) {
	if err := c.enter(depth); err != nil {
		return value{}, err
	}
	date, err := c.value(argument, depth+1)
	if err != nil {
		return value{}, err
	}
	if date.kind != field.Date {
		return value{}, errOperand.New(date.source, date.noun(), function)
	}
	today, source := field.Day(c.Now), function+"("+date.source+")"
	if date.constant {
		return constantNumber(field.Number, source, days(today, date.number)), nil
	}
	var result Numbers
	return value{kind: field.Number, source: source, numbers: func(block int) *Numbers {
		for i, day := range date.numbers(block) {
			result[i] = days(today, day)
		}
		return &result
	}}, nil
}
