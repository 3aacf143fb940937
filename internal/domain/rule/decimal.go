package rule

import (
	"math"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// A float64 holds every whole number below this.
const wholeLimit = 1 << 53

// fraction is a number as the ratio of two whole ones, so that arithmetic on decimals is exact. It is rounded once, to
// be compared, just as a decimal is when it is read: equal numbers thus give equal floats. A missing one has NaN on top.
// Past wholeLimit it is an ordinary float over 1.
type fraction struct{ top, bottom float64 }

type fractions = [BlockSize]fraction

// fractionOf finds the shortest decimal that a float was read from.
func fractionOf(number float64) fraction {
	for scale := 1.0; scale < wholeLimit && math.Abs(number*scale) < wholeLimit; scale *= 10 {
		if top := math.RoundToEven(number * scale); top/scale == number {
			return fraction{top, scale}
		}
	}
	return fraction{number, 1}
}

func ratio(top, bottom float64) fraction {
	if math.Abs(top) >= wholeLimit || math.Abs(bottom) >= wholeLimit {
		return fraction{top / bottom, 1}
	}
	return fraction{top, bottom}
}

func (a fraction) plus(b fraction) fraction {
	if a.bottom < b.bottom {
		a, b = b, a
	}
	if times := math.Trunc(a.bottom / b.bottom); times*b.bottom == a.bottom { // Sums of decimals stay small so.
		return ratio(a.top+b.top*times, a.bottom)
	}
	return ratio(a.top*b.bottom+b.top*a.bottom, a.bottom*b.bottom)
}

var operations = map[string]func(a, b fraction) fraction{
	"+": fraction.plus,
	"-": func(a, b fraction) fraction { return a.plus(fraction{-b.top, b.bottom}) },
	"*": func(a, b fraction) fraction { return ratio(a.top*b.top, a.bottom*b.bottom) },
	"/": func(a, b fraction) fraction {
		if b.top == 0 || math.IsNaN(b.top) {
			return fraction{math.NaN(), 1}
		}
		return ratio(a.top*math.Copysign(b.bottom, b.top), a.bottom*math.Abs(b.top))
	},
}

// exactly returns a number's blocks as fractions.
func (v value) exactly() func(block int) *fractions {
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

// calculate leaves a result missing where either operand is, as NaN does by itself.
func calculate(source string, operation func(a, b fraction) fraction, left, right value) value {
	var (
		exact   fractions
		rounded Numbers
	)
	lefts, rights := left.exactly(), right.exactly()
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
			rounded[i] = f.top / f.bottom
		}
		return &rounded
	})
	if result.constant {
		result.number = rounded[0]
	}
	return result
}

// onceIf works out a constant's one block at once.
func onceIf[Block any](constant bool, blocks func(int) *Block) func(int) *Block {
	if !constant {
		return blocks
	}
	same := blocks(0)
	return func(int) *Block { return same }
}
