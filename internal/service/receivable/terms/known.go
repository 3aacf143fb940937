package terms

import (
	"strings"
	"sync"
)

const mostKnown, longestSpelling = 1000, 200

// known remembers spellings, since a file of a million rows has only a few, and reading one takes many patterns.
var known = struct {
	sync.Mutex
	terms map[string]Terms
}{terms: map[string]Terms{}}

// Parse reads terms as people and their programs write them.
func Parse(text string) (Terms, error) {
	if len(text) > longestSpelling {
		return Terms{}, errTerms.New(text)
	}
	known.Lock()
	defer known.Unlock()
	if terms, found := known.terms[text]; found {
		return terms, nil
	}
	terms, err := parse(text)
	if err == nil {
		if len(known.terms) >= mostKnown {
			clear(known.terms)
		}
		known.terms[strings.Clone(text)] = terms
	}
	return terms, err
}
