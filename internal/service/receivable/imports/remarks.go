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

// claim is a unit, such as 10000, or a currency's code that some words outside the data give.
type claim struct {
	value, phrase string
	weight        weight
}

// claims has the firmest of each value.
type claims map[string]claim

func (all claims) add(c claim) {
	if c.weight > all[c.value].weight {
		c.phrase = fmt.Sprintf("%.60s", c.phrase)
		all[c.value] = c
	}
}

// firmest returns the claim that holds, or else sure is false and it is one that casts doubt on the usual value.
func (all claims) firmest(usual string) (c claim, sure bool) {
	sorted := slices.SortedFunc(maps.Values(all), func(a, b claim) int { return cmp.Or(int(b.weight-a.weight), cmp.Compare(a.value, b.value)) })
	sorted = slices.DeleteFunc(slices.Clone(sorted), func(c claim) bool { return c.weight < sorted[0].weight })
	if len(sorted) == 1 && sorted[0].weight > mentioned {
		return sorted[0], true
	}
	if at := slices.IndexFunc(sorted, func(c claim) bool { return c.value != usual }); at >= 0 {
		return sorted[at], false
	}
	return claim{}, true
}

// remarks gathers what a file's titles, headings, totals and footers say of the unit and the currency of its amounts.
type remarks struct {
	notation *notation
	// titlesCount is set if no column gives the currency.
	titlesCount       bool
	units, currencies claims
	// yuan has the words if they say 元, which is only a sign: 单位：元 is also printed above dollars.
	yuan string
	// unsaid is set by a row of data that has no currency of its own, and lastSaid if the latest had a heading's.
	unsaid, lastSaid bool
	// pending has the mentions since the latest row of data, which was of this customer.
	pending  []placed
	customer string
}

type placed struct {
	mention
	kind rowKind
}

func newRemarks(table *sheet.Table, c columns, n *notation) *remarks {
	r := &remarks{notation: n, titlesCount: n.titlesCount(c), units: claims{}, currencies: claims{}}
	for _, title := range table.Titles {
		for _, m := range remarksIn(title.Cells) {
			if unit := unitOf(m.word); unit != "" {
				r.units.add(claim{unit, m.phrase, min(m.weight, titled)})
			}
			r.addCurrency(m)
		}
	}
	return r
}

func (r *remarks) addCurrency(m mention) {
	if code := r.notation.currencyNamed(m.word); code != "" {
		r.currencies.add(claim{code, m.phrase, m.weight})
	} else if m.weight > mentioned && strings.HasSuffix(m.word, "元") {
		r.yuan = fmt.Sprintf("%.60s", m.phrase)
	}
}

// hear takes a row below the header that is no data.
func (r *remarks) hear(kind rowKind, cells []string) {
	const mostPending = 200
	for _, m := range remarksIn(cells) {
		if len(r.pending) < mostPending {
			r.pending = append(r.pending, placed{m, kind})
		}
	}
}

func remarksIn(cells []string) []mention {
	if !slices.ContainsFunc(cells, func(cell string) bool { return strings.ContainsFunc(cell, mayBeInMention) }) {
		return nil
	}
	text := prose(cells)
	return slices.Concat(mentionsIn(text), latinUnitIn(text), unknownCurrencyIn(text))
}

// mayBeInMention spares most subtotals the patterns, which would be much of an import's time.
func mayBeInMention(r rune) bool {
	if unicode.Is(unicode.Han, r) {
		return strings.ContainsRune(currencyForms+scaleWords, r)
	}
	return unicode.IsLetter(r) || unicode.IsSymbol(r) || r == '\'' || r == '’'
}

// addData takes a row of data. Headed says that a heading has given it a currency.
func (r *remarks) addData(customer string, headed bool, cells []string, money []int) {
	r.flush(customer, false, headed)
	r.customer, r.lastSaid = customer, headed
	if !r.unsaid && !headed {
		sign := signOf(cells, money)
		r.unsaid = sign == "" || sign == "元"
	}
}

// flush weighs the pending mentions, once it is known whose row follows them, if any, and whether it is under a heading.
func (r *remarks) flush(next string, atEnd, headed bool) {
	for _, m := range r.pending {
		isName := func(name string) bool { return name != m.word && strings.Contains(name, m.word) }
		if m.weight < labelled && (isName(r.customer) || isName(next)) {
			continue
		}
		// A unit below the header may be that of some rows only, so it is asked about. So is one that the title contradicts.
		if unit := unitOf(m.word); unit != "" {
			c := claim{unit, m.phrase, min(m.weight, mentioned)}
			if title, sure := r.units.firmest("1"); m.weight == labelled && sure && title.value != "" {
				c.weight = titled
			}
			r.units.add(c)
		}
		switch {
		case m.kind == totalRow && r.lastSaid, m.kind == headingRow && headed && r.notation.headingOf(m.mention) != "":
			continue // It is of a section.
		case m.kind == totalRow && m.counted: // A total may be converted, so it proves nothing.
			m.weight = mentioned
		case m.kind == totalRow, r.lastSaid, !atEnd:
			m.weight = min(m.weight, mentioned)
		case m.weight == titled: // A footer that contradicts a title is never passed over.
			m.weight = labelled
		}
		if title, sure := r.currencies.firmest(""); m.weight == labelled && sure && title.value != "" {
			r.currencies.add(claim{title.value, title.phrase, labelled})
		}
		r.addCurrency(m.mention)
	}
	r.pending = r.pending[:0]
}
