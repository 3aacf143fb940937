package rule

// A dictionary up to this size is tested once, entry by entry. A larger one has about as many entries as there are rows.
const largestPretested = 1 << 17

// numberTests are false where either side is missing, as every comparison with NaN is.
var numberTests = map[string]func(a, b *Numbers) uint64{
	"==": equal,
	"<":  less,
	"<=": lessOrEqual,
	">":  func(a, b *Numbers) uint64 { return less(b, a) },
	">=": func(a, b *Numbers) uint64 { return lessOrEqual(b, a) },
}

// These three loops are most of a count's time, so each is written out with no call in it.

func equal(a, b *Numbers) (rows uint64) {
	for i := BlockSize - 1; i >= 0; i-- {
		rows = rows<<1 + bit(a[i] == b[i])
	}
	return rows
}

func less(a, b *Numbers) (rows uint64) {
	for i := BlockSize - 1; i >= 0; i-- {
		rows = rows<<1 + bit(a[i] < b[i])
	}
	return rows
}

func lessOrEqual(a, b *Numbers) (rows uint64) {
	for i := BlockSize - 1; i >= 0; i-- {
		rows = rows<<1 + bit(a[i] <= b[i])
	}
	return rows
}

func numbersWhere(v value, test func(float64) bool) Matcher {
	return func(block int) (rows uint64) {
		for i, number := range v.numbers(block) {
			rows |= bit(test(number)) << i
		}
		return rows
	}
}

func textsWhere(v value, test func(string) bool) Matcher {
	if v.dictionary.Len() > largestPretested {
		return func(block int) (rows uint64) {
			for i, code := range v.codes(block) {
				rows |= bit(test(v.dictionary.Text(code))) << i
			}
			return rows
		}
	}
	passes := make([]bool, v.dictionary.Len())
	for code := range passes {
		passes[code] = test(v.dictionary.Text(uint32(code))) //nolint:gosec // The dictionary is small.
	}
	return func(block int) uint64 { return lookUp(v.codes(block), passes) }
}

func lookUp(codes *Codes, passes []bool) (rows uint64) {
	for i := BlockSize - 1; i >= 0; i-- {
		rows = rows<<1 + bit(passes[codes[i]])
	}
	return rows
}

func compareTexts(test func(text, other string) bool, left, right value) Matcher {
	present := func(text, other string) bool {
		return (text != "" || left.constant) && (other != "" || right.constant) && test(text, other)
	}
	if right.constant {
		return textsWhere(left, func(text string) bool { return present(text, right.text) })
	}
	return func(block int) (rows uint64) {
		others := right.codes(block)
		for i, code := range left.codes(block) {
			rows |= bit(present(left.dictionary.Text(code), right.dictionary.Text(others[i]))) << i
		}
		return rows
	}
}
