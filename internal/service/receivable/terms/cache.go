package terms

import (
	"strings"
	"sync"
)

const maxCached, maxTermsBytes = 1000, 200

// cache holds parsed terms, since a file of a million rows has only a few spellings, and parsing one tries many
// patterns.
var cache = struct {
	sync.Mutex
	terms map[string]Terms
}{terms: map[string]Terms{}}

// Parse reads terms as people and their programs write them.
func Parse(text string) (Terms, error) {
	if len(text) > maxTermsBytes {
		return Terms{}, errTerms.New(text)
	}
	cache.Lock()
	defer cache.Unlock()
	if terms, found := cache.terms[text]; found {
		return terms, nil
	}
	terms, err := parse(text)
	if err == nil {
		if len(cache.terms) >= maxCached {
			clear(cache.terms)
		}
		cache.terms[strings.Clone(text)] = terms
	}
	return terms, err
}
