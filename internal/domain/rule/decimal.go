package rule

import (
	"math"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// A float64 holds every whole number below this.
const maxExactInteger = 1 << 53

// fraction is a ratio of two integers, which makes arithmetic on decimals exact. It is rounded only once, for
// comparison, in the same way as a parsed decimal, so equal numbers give equal floats. A missing value has a NaN
// numerator. Beyond maxExactInteger it degrades to an ordinary float over 1.
type fraction struct{ num, denom float64 }

type fractions = [BlockSize]fraction

// fractionOf finds the shortest decimal that a float was read from.
func fractionOf(number float64) fraction {
	for scale := 1.0; scale < maxExactInteger && math.Abs(number*scale) < maxExactInteger; scale *= 10 {
		if num := math.RoundToEven(number * scale); num/scale == number {
			return fraction{num, scale}
		}
	}
	return fraction{number, 1}
}

func ratio(num, denom float64) fraction {
	if math.Abs(num) >= maxExactInteger || math.Abs(denom) >= maxExactInteger {
		return fraction{num / denom, 1}
	}
	return fraction{num, denom}
}

func (a fraction) plus(b fraction) fraction {
	if a.denom < b.denom {
		a, b = b, a
	}
	if times := math.Trunc(a.denom / b.denom); times*b.denom == a.denom { // Reusing the larger denominator keeps sums of decimals small.
		return ratio(a.num+b.num*times, a.denom)
	}
	return ratio(a.num*b.denom+b.num*a.denom, a.denom*b.denom)
}

var operations = map[string]func(a, b fraction) fraction{
	"+": fraction.plus,
	"-": func(a, b fraction) fraction { return a.plus(fraction{-b.num, b.denom}) },
	"*": func(a, b fraction) fraction { return ratio(a.num*b.num, a.denom*b.denom) },
	"/": func(a, b fraction) fraction {
		if b.num == 0 || math.IsNaN(b.num) {
			return fraction{math.NaN(), 1}
		}
		return ratio(a.num*math.Copysign(b.denom, b.num), a.denom*math.Abs(b.num))
	},
}

// asFractions returns a function that gives each block of a numeric value as fractions.
func (v value) asFractions() func(block int) *fractions {
	if v.fractions != nil {
		return v.fractions
	}
	var result fractions
	return onceIf(v.constant, func(block int) *fractions {
		for i, number := range v.numbers(block) {
			result[i] = fractionOf(number)
		}
		return &result
	})
}

// calculate applies an arithmetic operation. The result is missing where either operand is, because NaN propagates.
func calculate(source string, operation func(a, b fraction) fraction, left, right value) value {
	var (
		exact   fractions
		rounded Numbers
	)
	lefts, rights := left.asFractions(), right.asFractions()
	result := value{kind: field.Number, source: source, constant: left.constant && right.constant}
	result.fractions = onceIf(result.constant, func(block int) *fractions {
		a, b := lefts(block), rights(block)
		for i := range exact {
			exact[i] = operation(a[i], b[i])
		}
		return &exact
	})
	result.numbers = onceIf(result.constant, func(block int) *Numbers {
		for i, f := range result.fractions(block) {
			rounded[i] = f.num / f.denom
		}
		return &rounded
	})
	if result.constant {
		result.number = rounded[0]
	}
	return result
}

// onceIf returns blocks unchanged or, for a constant, computes one block now and always returns that block.
func onceIf[Block any](constant bool, blocks func(int) *Block) func(int) *Block {
	if !constant {
		return blocks
	}
	same := blocks(0)
	return func(int) *Block { return same }
}
