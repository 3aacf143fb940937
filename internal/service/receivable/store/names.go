package store

import (
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// wide and narrow pair full-width characters with their ASCII forms. Stored keys depend on them, so a change needs a
// migration.
var wide, narrow = []rune("（）［］【】〔〕，．－＆／＋０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ"), "()[][][],.-&/+0123456789abcdefghijklmnopqrstuvwxyz"

// MatchKey is the same for a debtor's name in any letter case, width and spacing.
func MatchKey(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '\u3000' || r == '\u00a0' {
			return -1
		}
		if r >= '\uff00' || '【' <= r && r <= '〕' {
			if at := slices.Index(wide, r); at >= 0 {
				return rune(narrow[at])
			}
		}
		return r
	}, field.Key(name))
}

// Closest picks among debtors of one MatchKey the one that is spelled like a name, or else the first.
func Closest(alike []Debtor, name string) (Debtor, bool) {
	if len(alike) == 0 {
		return Debtor{}, false
	}
	return alike[max(0, slices.IndexFunc(alike, func(d Debtor) bool { return field.Key(d.Name) == field.Key(name) }))], true
}
