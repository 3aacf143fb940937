package rule

// A dictionary of up to maxPretested entries is tested once for each entry. A larger one has about as many entries as
// there are rows, so it is tested row by row.
const maxPretested = 1 << 17

// numberTests are false where either side is missing, as every comparison with NaN is.
var numberTests = map[string]func(a, b *Numbers) uint64{
	"==": equal,
	"<":  less,
	"<=": lessOrEqual,
	">":  func(a, b *Numbers) uint64 { return less(b, a) },
	">=": func(a, b *Numbers) uint64 { return lessOrEqual(b, a) },
}

// fourBits lets the loops below, which are most of a count's time, test four rows in a step and with no branch.
func fourBits(a, b, c, d bool) uint64 { return bit(a) | bit(b)<<1 | bit(c)<<2 | bit(d)<<3 }

func equal(a, b *Numbers) (rows uint64) {
	for i := 0; i < BlockSize-3; i += 4 {
		rows |= fourBits(a[i] == b[i], a[i+1] == b[i+1], a[i+2] == b[i+2], a[i+3] == b[i+3]) << i
	}
	return rows
}

func less(a, b *Numbers) (rows uint64) {
	for i := 0; i < BlockSize-3; i += 4 {
		rows |= fourBits(a[i] < b[i], a[i+1] < b[i+1], a[i+2] < b[i+2], a[i+3] < b[i+3]) << i
	}
	return rows
}

func lessOrEqual(a, b *Numbers) (rows uint64) {
	for i := 0; i < BlockSize-3; i += 4 {
		rows |= fourBits(a[i] <= b[i], a[i+1] <= b[i+1], a[i+2] <= b[i+2], a[i+3] <= b[i+3]) << i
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

func (c *compiler) textsWhere(v value, test func(string) bool) Matcher {
	if v.dictionary.Len() > maxPretested || !c.mayPrepare(v.dictionary.Len()) {
		return func(block int) (rows uint64) {
			for i, code := range v.codes(block) {
				rows |= bit(test(v.dictionary.Text(code))) << i
			}
			return rows
		}
	}
	passes := make([]bool, v.dictionary.Len())
	for code := range passes {
		passes[code] = test(v.dictionary.Text(uint32(code)))
	}
	return func(block int) uint64 { return lookUp(v.codes(block), passes) }
}

func lookUp(codes *Codes, passes []bool) (rows uint64) {
	for i := 0; i < BlockSize-3; i += 4 {
		rows |= fourBits(passes[codes[i]], passes[codes[i+1]], passes[codes[i+2]], passes[codes[i+3]]) << i
	}
	return rows
}

func (c *compiler) compareTexts(test func(text, other string) bool, left, right value) Matcher {
	present := func(text, other string) bool {
		return (text != "" || left.constant) && (other != "" || right.constant) && test(text, other)
	}
	if right.constant {
		return c.textsWhere(left, func(text string) bool { return present(text, right.text) })
	}
	return func(block int) (rows uint64) {
		others := right.codes(block)
		for i, code := range left.codes(block) {
			rows |= bit(present(left.dictionary.Text(code), right.dictionary.Text(others[i]))) << i
		}
		return rows
	}
}
