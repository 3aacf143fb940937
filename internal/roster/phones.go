package roster

import (
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

// Region is where a table's numbers with no country code are from.
type Region string

// ReadPhone also takes 13,800,138,000, which is how a spreadsheet saves a phone in a column formatted as numbers.
func (r Region) ReadPhone(cell string) (phone.Number, *problem.Problem) {
	number, err := phone.Parse(cell, string(r))
	if err != nil && strings.Count(cell, ",") > 1 {
		if digits, ok := sheet.Number(cell, sheet.Point); ok {
			number, err = phone.Parse(string(digits), string(r))
		}
	}
	return number, problem.From(err)
}

// IsPhone reports whether a cell holds a number that can be sent SMS.
func (r Region) IsPhone(cell string) bool {
	const shortest = 5
	if len(cell) < shortest {
		return false
	}
	_, fault := r.ReadPhone(cell)
	return fault == nil
}

// PhoneColumns finds the phone column by its header, and failing that by its values. It returns several if it cannot
// tell which. A header such as 收货人手机 counts only where no plainer one has phones under it.
func (r Region) PhoneColumns(headers Headers, sample []sheet.Row) []int {
	withPhones := func(columns []int) []int {
		return slices.DeleteFunc(slices.Clone(columns), func(at int) bool { return !r.holdsPhones(sample, at) })
	}
	var ofParties, all []int
	for at, header := range headers {
		if who, plain := partyOf(header); who != nobody && slices.Contains(PhoneHeaders, plain) {
			ofParties = append(ofParties, at)
		}
		if header != "" {
			all = append(all, at)
		}
	}
	plain := headers.Among(PhoneHeaders)
	for _, candidates := range [][]int{withPhones(plain), withPhones(ofParties), plain} {
		if len(candidates) > 0 {
			return headers.preferMobile(candidates)
		}
	}
	if byValues := withPhones(all); len(byValues) > 0 {
		return byValues
	}
	return ofParties
}

// preferMobile chooses 手机 over the same person's 电话.
func (h Headers) preferMobile(candidates []int) []int {
	var mobiles []int
	first, _ := partyOf(h[candidates[0]])
	for _, at := range candidates {
		who, plain := partyOf(h[at])
		if who != first {
			return candidates
		}
		if slices.Contains(mobileHeaders, plain) {
			mobiles = append(mobiles, at)
		}
	}
	if len(mobiles) == 1 {
		return mobiles
	}
	return candidates
}

// holdsPhones reports whether at least half of a column's values are phone numbers.
func (r Region) holdsPhones(sample []sheet.Row, at int) bool {
	phones, values := 0, 0
	for _, row := range sample {
		if cell := row.Cells[at]; cell != "" {
			if values++; r.IsPhone(cell) {
				phones++
			}
		}
	}
	return phones > 0 && phones*2 >= values
}
