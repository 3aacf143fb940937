package roster

import (
	"regexp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// thirdParties are the people and businesses that a table names beside its customers.
const thirdParties = `骑手|配送员|快递员|司机|师傅|技师|业务员|销售员?|导购员?|店员|店长|员工|顾问|客服|门店|店铺|商家|卖家|供应商|分销[员商]|团长|上级|` +
	`(?:推荐|推薦|介绍|邀请|发件|寄件|发货|经办|负责|跟进|操作|紧急联系)人|` +
	`vendor|supplier|seller|sender|shipper|driver|courier|rider|referrer|referredby|sales(?:person|rep)?|staff|store|agent|emergency(?:contact)?`

var (
	namesThirdParty = regexp.MustCompile(thirdParties)
	hintsAtPhone    = regexp.MustCompile(`手机|电话|号码|phone|mobile`)
)

// PhoneColumns finds the phone column by its header, and failing that by its values. It returns several if the choice
// is ambiguous. A header such as 收货人手机 counts only if no plainer header has phones under it. If the customer's own
// numbers are masked or blank, their column is still returned, so that somebody else's is never chosen silently.
func (r Region) PhoneColumns(headers Headers, sample []sheet.Row) []int {
	var ofParties, unknown []int
	plain := headers.Among(PhoneHeaders)
	for at, header := range headers {
		if who, rest := partyOf(header); who != noParty && slices.Contains(PhoneHeaders, rest) {
			ofParties = append(ofParties, at)
		} else if header != "" {
			unknown = append(unknown, at)
		}
	}
	if found := columnsHolding(sample, plain, r.IsPhone); len(found) > 0 {
		found = headers.preferMobile(found)
		return append(r.earlierPhoneColumns(found, slices.Concat(plain, ofParties), headers, sample), found...)
	}
	if found := columnsHolding(sample, ofParties, r.IsPhone); len(found) > 0 {
		found = headers.preferMobile(found)
		return append(r.competingColumns(found[0], slices.Concat(plain, ofParties), headers, sample), found...)
	}
	if own := columnsHolding(sample, slices.Concat(plain, ofParties), r.looksLikePhone); len(own) > 0 {
		return headers.preferMobile(own)
	}
	if len(plain) > 0 {
		return headers.preferMobile(plain)
	}
	if len(columnsHolding(sample, unknown, r.IsPhone)) == 0 {
		return ofParties
	}
	found := slices.Concat(ofParties, columnsHolding(sample, unknown, r.looksLikePhone))
	if len(found) == 1 && headers.isThirdPartyPhone(found[0]) {
		return nil
	}
	return found
}

// earlierPhoneColumns returns the customer's phone columns, if the chosen one comes later and may be somebody else's: in
// 收货人手机, 快递员, 手机号 the last belongs to whoever is named just before it.
func (r Region) earlierPhoneColumns(chosen, columns []int, headers Headers, sample []sheet.Row) []int {
	hasOwner := func(at int) bool { return !slices.Contains(PhoneHeaders, Bare(headers[at])) }
	last := chosen[0]
	if len(chosen) > 1 || hasOwner(last) {
		return nil
	}
	return slices.DeleteFunc(columnsHolding(sample, columns, r.looksLikePhone), func(at int) bool {
		return at >= last-1 || !hasOwner(at) && !namesThirdParty.MatchString(Bare(headers[last-1]))
	})
}

// competingColumns returns the columns without usable phones that may be the customer's own, where a party's column has phones.
func (r Region) competingColumns(chosen int, columns []int, headers Headers, sample []sheet.Row) []int {
	owner, _ := partyOf(headers[chosen])
	name := r.NameColumn(headers, headers[chosen], sample)
	takesOthersName := owner != user && name >= 0 && namedParty(headers[name]) != owner
	return slices.DeleteFunc(columns, func(at int) bool {
		who, _ := partyOf(headers[at])
		isRival := mostlyHolds(sample, at, r.looksLikePhone) || who == noParty && takesOthersName
		return who == owner || !isRival || mostlyHolds(sample, at, r.IsPhone)
	})
}

// isThirdPartyPhone reports whether a column is headed as 导购电话 is, in a table that is about somebody else.
func (h Headers) isThirdPartyPhone(phones int) bool {
	if !namesThirdParty.MatchString(Bare(h[phones])) {
		return false
	}
	return slices.ContainsFunc(h, func(header string) bool {
		bare := Bare(header)
		isCustomers := FieldOf(header) == field.Name || hintsAtPhone.MatchString(bare) || headerOwner.MatchString(bare)
		return isCustomers && !namesThirdParty.MatchString(bare)
	})
}

// preferMobile chooses 手机 over the same person's 电话.
func (h Headers) preferMobile(candidates []int) []int {
	if names := h.Among(NameHeaders); len(names) > 1 && h[names[0]] == h[names[1]] { // Each row has two people.
		return candidates
	}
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

func (r Region) looksLikePhone(cell string) bool { return r.IsPhone(cell) || r.isUnusablePhone(cell) }

func columnsHolding(sample []sheet.Row, columns []int, fits func(cell string) bool) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(at int) bool { return !mostlyHolds(sample, at, fits) })
}

// mostlyHolds reports whether at least half of a column's values fit.
func mostlyHolds(sample []sheet.Row, at int, fits func(cell string) bool) bool {
	fitting, values := 0, 0
	for _, row := range sample {
		if cell := row.Cells[at]; !sheet.IsPlaceholder(cell) {
			values++
			if fits(cell) {
				fitting++
			}
		}
	}
	return fitting > 0 && fitting*2 >= values
}
