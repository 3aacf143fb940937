package imports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// hint is a unit, such as 10000, or a currency code that some text outside the data suggests, with the phrase that
// does.
type hint struct {
	value, phrase string
	confidence    confidence
}

// hintSet has the strongest hint for each value.
type hintSet map[string]hint

func (all hintSet) add(c hint) {
	if c.confidence > all[c.value].confidence {
		c.phrase = fmt.Sprintf("%.60s", c.phrase)
		all[c.value] = c
	}
}

// strongest returns the one hint that outranks all others, if it is more than a mention. Otherwise it returns a hint that
// contradicts usual, with certain false. If there is none, it returns a zero hint with certain true.
func (all hintSet) strongest(usual string) (c hint, certain bool) {
	sorted := slices.SortedFunc(maps.Values(all), func(a, b hint) int { return cmp.Or(int(b.confidence-a.confidence), cmp.Compare(a.value, b.value)) })
	sorted = slices.DeleteFunc(slices.Clone(sorted), func(c hint) bool { return c.confidence < sorted[0].confidence })
	if len(sorted) == 1 && sorted[0].confidence > mentioned {
		return sorted[0], true
	}
	if at := slices.IndexFunc(sorted, func(c hint) bool { return c.value != usual }); at >= 0 {
		return sorted[at], false
	}
	return hint{}, true
}

// fileHints gathers what a file's titles, headings, totals and footers say of the unit and the currency of its amounts.
type fileHints struct {
	notation *notation
	// titlesApply is set if no column gives the currency.
	titlesApply       bool
	units, currencies hintSet
	// yuan has the words if they say 元, which is only a sign: 单位：元 is also printed above dollars.
	yuan string
	// hasRowWithoutCurrency is set once a row of data has no currency of its own, and lastRowInSection if the latest
	// row took its currency from a heading.
	hasRowWithoutCurrency, lastRowInSection bool
	// pending has the mentions since the latest row of data, which was of this customer.
	pending  []pendingMention
	customer string
}

type pendingMention struct {
	mention
	kind rowKind
}

func newFileHints(table *sheet.Table, c columns, n *notation) *fileHints {
	r := &fileHints{notation: n, titlesApply: n.titlesApply(c), units: hintSet{}, currencies: hintSet{}}
	for _, title := range table.Titles {
		for _, m := range rowMentions(title.Cells) {
			if unit := unitOf(m.word); unit != "" {
				r.units.add(hint{unit, m.phrase, min(m.confidence, titled)})
			}
			r.addCurrency(m)
		}
	}
	return r
}

func (r *fileHints) addCurrency(m mention) {
	if code := r.notation.currencyNamed(m.word); code != "" {
		r.currencies.add(hint{code, m.phrase, m.confidence})
	} else if m.confidence > mentioned && strings.HasSuffix(m.word, "元") {
		r.yuan = fmt.Sprintf("%.60s", m.phrase)
	}
}

// addNonData records the mentions in a heading, a total or a footer.
func (r *fileHints) addNonData(kind rowKind, cells []string) {
	const maxPending = 200
	for _, m := range rowMentions(cells) {
		if len(r.pending) < maxPending {
			r.pending = append(r.pending, pendingMention{m, kind})
		}
	}
}

func rowMentions(cells []string) []mention {
	if !slices.ContainsFunc(cells, func(cell string) bool { return strings.ContainsFunc(cell, mayBeInMention) }) {
		return nil
	}
	text := rowText(cells)
	return slices.Concat(mentionsIn(text), latinUnitIn(text), unknownCurrencyIn(text))
}

// mayBeInMention is a cheap filter that lets most subtotals skip the patterns, which would take much of an import's
// time.
func mayBeInMention(r rune) bool {
	if unicode.Is(unicode.Han, r) {
		return strings.ContainsRune(currencyForms+scaleWords, r)
	}
	return unicode.IsLetter(r) || unicode.IsSymbol(r) || r == '\'' || r == '’'
}

// addData records a row of data. headed says that a heading has given it a currency.
func (r *fileHints) addData(customer string, headed bool, cells []string, money []int) {
	r.flush(customer, false, headed)
	r.customer, r.lastRowInSection = customer, headed
	if !r.hasRowWithoutCurrency && !headed {
		sign := signOf(cells, money)
		r.hasRowWithoutCurrency = sign == "" || sign == "元"
	}
}

// flush turns the pending mentions into hints. It runs once the next row's customer is known, or at the end of the
// file, since a word such as 美元 may be part of a neighbouring customer's name.
func (r *fileHints) flush(next string, atEnd, headed bool) {
	for _, m := range r.pending {
		isName := func(name string) bool { return name != m.word && strings.Contains(name, m.word) }
		if m.confidence < labelled && (isName(r.customer) || isName(next)) {
			continue
		}
		// A unit below the header may be that of some rows only, so it is asked about. So is one that the title contradicts.
		if unit := unitOf(m.word); unit != "" {
			c := hint{unit, m.phrase, min(m.confidence, mentioned)}
			if title, certain := r.units.strongest("1"); m.confidence == labelled && certain && title.value != "" {
				c.confidence = titled
			}
			r.units.add(c)
		}
		switch {
		case m.kind == totalRow && r.lastRowInSection, m.kind == headingRow && headed && r.notation.headingOf(m.mention) != "":
			continue // It describes one section, not the file.
		case m.kind == totalRow && m.hasAmount: // A total may be converted, so it proves nothing.
			m.confidence = mentioned
		case m.kind == totalRow, r.lastRowInSection, !atEnd:
			m.confidence = min(m.confidence, mentioned)
		case m.confidence == titled: // A footer that contradicts a title is never passed over.
			m.confidence = labelled
		}
		if title, certain := r.currencies.strongest(""); m.confidence == labelled && certain && title.value != "" {
			r.currencies.add(hint{title.value, title.phrase, labelled})
		}
		r.addCurrency(m.mention)
	}
	r.pending = r.pending[:0]
}
