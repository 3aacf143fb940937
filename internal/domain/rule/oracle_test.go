package rule_test

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hongyan-sms/hongyan/internal/domain/rule"
)

// generated is a random piece of a rule, with its meaning for one row. A nil pointer is a missing value.
type generated[T any] struct {
	text    string
	meaning func(row) T
}

var (
	someTexts = []string{"", "a", "ab", "ba", "上海"}
	someDates = []string{"", "2025-12-31", "2026-01-31", "2026-02-01"}
)

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

// decimal is nil for a text that is no number.
func decimal(text string) *big.Rat {
	number, _ := new(big.Rat).SetString(text)
	return number
}

func randomExact(t *rapid.T, depth int) generated[*big.Rat] {
	switch rapid.IntRange(0, min(3, 2+depth)).Draw(t, "number") {
	case 0:
		constant := pick(t, "-1", "0", "1", "2.5", "31", "0.1", "0.3")
		return generated[*big.Rat]{"(" + constant + ")", func(row) *big.Rat { return decimal(constant) }}
	case 1:
		key := pick(t, "积分", "spend")
		return generated[*big.Rat]{key, func(r row) *big.Rat { return decimal(r[key]) }}
	case 2:
		return generated[*big.Rat]{"days_since(last_order)", func(r row) *big.Rat {
			if date, err := time.Parse(time.DateOnly, r["last_order"]); err == nil {
				return big.NewRat(int64(time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC).Sub(date)), int64(24*time.Hour))
			}
			return nil
		}}
	}
	left, operator, right := randomExact(t, depth-1), pick(t, "+", "-", "*", "/"), randomExact(t, depth-1)
	operations := map[string]func(z, a, b *big.Rat) *big.Rat{"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo}
	return generated[*big.Rat]{"(" + left.text + operator + right.text + ")", func(r row) *big.Rat {
		a, b := left.meaning(r), right.meaning(r)
		if a == nil || b == nil || operator == "/" && b.Sign() == 0 {
			return nil
		}
		return operations[operator](new(big.Rat), a, b)
	}}
}

// randomNumber rounds only the result.
func randomNumber(t *rapid.T, depth int) generated[*float64] {
	exact := randomExact(t, depth)
	return generated[*float64]{exact.text, func(r row) *float64 {
		if number := exact.meaning(r); number != nil {
			rounded, _ := number.Float64()
			return &rounded
		}
		return nil
	}}
}

func randomText(t *rapid.T) generated[*string] {
	key := pick(t, "city", "name", "")
	if key == "" {
		constant := pick(t, someTexts...)
		return generated[*string]{strconv.Quote(constant), func(row) *string { return &constant }}
	}
	return generated[*string]{key, func(r row) *string {
		if r[key] == "" {
			return nil
		}
		return new(r[key])
	}}
}

func randomComparison[T comparable](t *rapid.T, left, right generated[*T], list string, items []T, tests func(a, b T) map[string]bool,
	operators ...string,
) generated[bool] {
	switch operator := pick(t, append(operators, "==", "!=", "== nil", "!= nil", "in", "not in")...); operator {
	case "== nil", "!= nil":
		return generated[bool]{left.text + operator, func(r row) bool { return (left.meaning(r) == nil) == (operator == "== nil") }}
	case "in", "not in":
		return generated[bool]{left.text + " " + operator + " " + list, func(r row) bool {
			a := left.meaning(r)
			return (a != nil && slices.Contains(items, *a)) == (operator == "in")
		}}
	default:
		return generated[bool]{left.text + " " + operator + " " + right.text, func(r row) bool {
			a, b := left.meaning(r), right.meaning(r)
			if a == nil || b == nil {
				return operator == "!="
			}
			return operator == "==" && *a == *b || operator == "!=" && *a != *b || tests(*a, *b)[operator]
		}}
	}
}

func randomCondition(t *rapid.T, depth int) generated[bool] {
	switch rapid.IntRange(0, min(4, 2+2*depth)).Draw(t, "condition") {
	case 0:
		return randomComparison(t, randomNumber(t, 2), randomNumber(t, 1), "[2.5, -1, 0]", []float64{2.5, -1, 0},
			func(a, b float64) map[string]bool {
				return map[string]bool{"<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}
			},
			"<", "<=", ">", ">=")
	case 1:
		return randomComparison(t, randomText(t), randomText(t), `["a", "", "上海"]`, []string{"a", "", "上海"},
			func(a, b string) map[string]bool {
				return map[string]bool{"contains": strings.Contains(a, b), "startsWith": strings.HasPrefix(a, b), "endsWith": strings.HasSuffix(a, b)}
			}, "contains", "startsWith", "endsWith")
	case 2:
		tag := pick(t, "vip", "new", "none")
		return generated[bool]{`"` + tag + `" in tags`, func(r row) bool { return slices.Contains(strings.Fields(r["tags"]), tag) }}
	case 3:
		inner := randomCondition(t, depth-1)
		return generated[bool]{"!(" + inner.text + ")", func(r row) bool { return !inner.meaning(r) }}
	}
	left, operator, right := randomCondition(t, depth-1), pick(t, "&&", "||"), randomCondition(t, depth-1)
	return generated[bool]{"(" + left.text + operator + right.text + ")", func(r row) bool {
		if operator == "&&" {
			return left.meaning(r) && right.meaning(r)
		}
		return left.meaning(r) || right.meaning(r)
	}}
}

func randomRows(t *rapid.T, count int) table {
	rows := make(table, count)
	for i := range rows {
		rows[i] = row{
			"city": pick(t, someTexts...), "name": pick(t, someTexts...), "last_order": pick(t, someDates...),
			"积分": pick(t, "", "0", "1", "31"), "spend": pick(t, "", "-1", "2.50", "0.2", "1.1"), "tags": pick(t, "", "vip", "new vip"),
		}
	}
	return rows
}

func (t table) where(meaning func(row) bool) (found []int) {
	for i, r := range t {
		if meaning(r) {
			found = append(found, i)
		}
	}
	return found
}

func TestColumnsAgreeWithOneRowAtATime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := randomRows(t, pick(t, 0, 1, 64, 130))
		for range 10 {
			condition := randomCondition(t, 3)
			parsed, err := rule.Parse(condition.text, scope)
			require.NoError(t, err, condition.text)
			require.Equal(t, rows.where(condition.meaning), rows.matching(parsed), condition.text)
		}
	})
}
