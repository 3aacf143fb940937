// Package roster reads tables that list people: it knows their usual headers, and finds and reads their phone numbers.
package roster

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

var (
	mobileHeaders = strings.Fields(`mobile mobilephone mobilenumber mobileno mobilephonenumber cell cellphone cellnumber msisdn
		手机 手机号 手机号码 移动电话 联系手机 手機 手機號 手機號碼 行動電話`)
	// PhoneHeaders has the plain headers of a phone column, the best first.
	PhoneHeaders = slices.Concat(mobileHeaders,
		strings.Fields("phone phonenumber phoneno tel telephone telephonenumber 电话 电话号码 联系电话 联系方式 電話 電話號碼 聯絡電話"))

	// Remarks such as (required), and punctuation.
	headerDecoration = regexp.MustCompile(`\(.*\)|[\s_.*:#-]`)
	headerOwner      = regexp.MustCompile(`^(?:customer|member|contact|client|客户|会员|顾客|客戶|會員)`)
)

// Plain is Bare without a leading word for the customer: 会员手机号（必填） becomes 手机号, and Customer_Name becomes name.
func Plain(header string) string { return headerOwner.ReplaceAllString(Bare(header), "") }

// Bare puts a header in lower case and removes remarks, spaces and punctuation: "Due Date (UTC)" becomes duedate.
func Bare(header string) string {
	const maxLength = 100
	if len(header) > maxLength {
		return ""
	}
	return headerDecoration.ReplaceAllString(strings.ToLower(width.Fold.String(header)), "")
}

// Headers names a table's columns. An empty name keeps its column from being found.
type Headers []string

// UnusedName returns a name that is not taken and has at most maxLength characters. A second "notes" becomes "notes_2".
func UnusedName(wanted string, taken []string, maxLength int) string {
	shorten := func(limit int) string { return string([]rune(wanted)[:min(utf8.RuneCountInString(wanted), limit)]) }
	name := shorten(maxLength)
	for n := 2; slices.ContainsFunc(taken, func(other string) bool { return field.Key(other) == field.Key(name) }); n++ {
		name = fmt.Sprintf("%s_%d", shorten(maxLength-len("_200")), n)
	}
	return name
}

// Among returns the columns that have one of some plain headers, the best first.
func (h Headers) Among(isExact []string) (found []int) {
	rank := func(at int) int { return slices.Index(isExact, Plain(h[at])) }
	for at := range h {
		if rank(at) >= 0 {
			found = append(found, at)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return rank(a) - rank(b) })
	return found
}

// Quote lists some of the headers for a message, or all for nil.
func (h Headers) Quote(only []int) string {
	var quoted []string
	for at, header := range h {
		if only == nil || slices.Contains(only, at) {
			quoted = append(quoted, fmt.Sprintf("%.40q", header))
		}
	}
	return strings.Join(quoted, ", ")
}
