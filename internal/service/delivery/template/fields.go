package template

import (
	"context"
	"slices"

	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

// fields are the names that a variable can take its value from, besides the usual headers for a name and a phone.
type fields []string

func (s *Service) fieldsOf(ctx context.Context, merchant ident.Merchant) (fields, error) {
	return s.customers.Attributes(ctx, merchant)
}

func (f fields) hasAttribute(key string) bool {
	return slices.ContainsFunc(f, func(name string) bool { return field.Key(name) == key })
}

func (f fields) has(key string) bool { return f.hasAttribute(key) || roster.FieldOf(key) != "" }

// closest returns the field that a name matches, or is most likely a typo of. It returns "" if no field is close.
func (f fields) closest(name string) (meant string) {
	name = field.Key(width.Fold.String(name))
	if f.has(name) {
		return name
	}
	typed := []rune(roster.Plain(name))
	best := maxTypos(typed) + 1
	for _, known := range slices.Concat(f, fields{field.Name, field.Phone, "姓名", "手机号"}) {
		spelled := []rune(roster.Plain(known))
		// A suggestion would give away, digit by digit, an attribute that is named by a phone number.
		if len(typed) == 0 || phone.Part(known) != "" || max(len(typed)-len(spelled), len(spelled)-len(typed)) >= best {
			continue
		}
		if distance := editDistance(typed, spelled); distance < best {
			meant, best = known, distance
		}
	}
	return meant
}

// maxTypos returns the edit distance that a word may have from a field. It measures short words in bytes, so that two
// Chinese characters count as a word and two letters do not.
func maxTypos(word []rune) int {
	switch {
	case len(word) < 2 || len(string(word)) < 3:
		return 0
	case len(word) < 7:
		return 1
	}
	return 2
}

// editDistance counts the characters added, dropped, replaced or swapped with a neighbour.
func editDistance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, last, row = last, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(row[j], last[j], last[j+1]) + 1
			if a[i] == b[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
