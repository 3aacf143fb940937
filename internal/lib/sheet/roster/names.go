package roster

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// party is the person whom a column of an order describes.
type party int

const (
	noParty party = iota
	recipient
	buyer
	user
)

var (
	// NameHeaders has the plain headers of a name column, the best first.
	NameHeaders = strings.Fields("name fullname 姓名 真实姓名 名字 联系人 名称 聯絡人 名稱")

	// The headers of the two halves of a name.
	givenHeaders  = strings.Fields("firstname givenname forename vorname prénom 名")
	familyHeaders = strings.Fields("lastname familyname surname nachname 姓 姓氏")

	parties = [...]*regexp.Regexp{
		recipient: regexp.MustCompile(`^(?:(?:收[货貨件]|提[货貨])[人者]?|shipping|shipto|delivery|defaultaddress|recipient|receiver|consignee)(?:信息|的)?`),
		buyer:     regexp.MustCompile(`^(?:买家|買家|(?:下单|购买|订购|訂購|付款)(?:人|者|用户)|billing|billto|buyer|purchaser)(?:信息|的)?`),
		user:      regexp.MustCompile(`^(?:用户|用戶|联系人|聯絡人|粉丝|学员|消费者)的?`),
	}
	// personHeaders are name columns even without the word 姓名. 买家 is not, since it holds an account name.
	personHeaders = strings.Fields("收货人 收件人 提货人 收貨人 收件者 recipient consignee")
	phoneEnding   = regexp.MustCompile(`(?:` + strings.Join(PhoneHeaders, "|") + `)$`)
	orderNumber   = regexp.MustCompile(`^#\w*\d`)
)

// partyOf splits a header into its party and the rest: 收货人手机号/提货人手机号 gives recipient and 手机号.
func partyOf(header string) (party, string) {
	plain := Plain(header)
	first, _, _ := strings.Cut(plain, "/")
	for who := recipient; who <= user; who++ {
		if prefix := parties[who].FindString(first); prefix != "" {
			return who, first[len(prefix):]
		}
	}
	return noParty, plain
}

// namedParty returns whose name a header such as 收货人姓名 is.
func namedParty(header string) party {
	who, plain := partyOf(header)
	first, _, _ := strings.Cut(Plain(header), "/")
	// 用户名称 and 买家名称 are accounts.
	if slices.Contains(NameHeaders, plain) && (who == recipient || !strings.HasPrefix(plain, "名称")) || slices.Contains(personHeaders, first) {
		return who
	}
	return noParty
}

// NameColumn returns the column that names the owners of the phones under phoneHeader, or -1. A buyer's phone is not
// given the recipient's name.
func (r Region) NameColumn(h Headers, phoneHeader string, sample []sheet.Row) int {
	owner, _ := partyOf(phoneHeader)
	ofParty := func(who party) int {
		return slices.IndexFunc(h, func(header string) bool { return who != noParty && namedParty(header) == who })
	}
	candidates := slices.Concat([]int{h.nameColumnFor(phoneHeader)}, h.Among(NameHeaders), []int{ofParty(owner)})
	for _, who := range []party{user, recipient, buyer} {
		if owner == noParty && !r.hasPhonesOf(who, h, sample) { // In an order with one phone, that is where the parcel goes.
			candidates = append(candidates, ofParty(who))
		}
	}
	for _, at := range candidates {
		if at >= 0 && !holdsOrderNumbers(sample, at) {
			return at
		}
	}
	return -1
}

// hasPhonesOf reports whether a party has a phone column of its own that is filled in.
func (r Region) hasPhonesOf(who party, h Headers, sample []sheet.Row) bool {
	for at, header := range h {
		if whose, rest := partyOf(header); whose == who && slices.Contains(PhoneHeaders, rest) && mostlyHolds(sample, at, r.looksLikePhone) {
			return true
		}
	}
	return false
}

// nameColumnFor finds 推荐人姓名 for 推荐人手机, or returns -1.
func (h Headers) nameColumnFor(phoneHeader string) int {
	whose := phoneEnding.ReplaceAllString(Plain(phoneHeader), "")
	if whose == "" || whose == "user" { // A user name is an account.
		return -1
	}
	return slices.IndexFunc(h, func(header string) bool { return Plain(header) == whose+"姓名" || Plain(header) == whose+"name" })
}

// NameBeside chooses among columns with the same header as name: the second 姓名 goes with the second 电话.
func (h Headers) NameBeside(name, phones int) int {
	var twins []int
	for at, header := range h {
		if header == h[name] {
			twins = append(twins, at)
		}
	}
	allPhones := h.Among(PhoneHeaders)
	slices.Sort(allPhones)
	if nth := slices.Index(allPhones, phones); nth >= 0 && len(twins) == len(allPhones) {
		return twins[nth]
	}
	return name
}

// holdsOrderNumbers recognises the column "Name" of a Shopify order export, which holds numbers such as #1001.
func holdsOrderNumbers(sample []sheet.Row, at int) bool {
	return len(sample) > 0 && !slices.ContainsFunc(sample, func(row sheet.Row) bool { return !orderNumber.MatchString(row.Cells[at]) })
}

// NameHalves finds the columns of the given and the family name, or returns -1 for those that are not there.
func (h Headers) NameHalves(phoneHeader string) (given, family int) {
	owner, _ := partyOf(phoneHeader)
	find := func(isExact []string) int {
		return slices.IndexFunc(h, func(header string) bool {
			who, plain := partyOf(header)
			isAccount := plain == "名" && Bare(header) != plain // 会员名 and 用户名
			return (who == noParty || who == owner) && slices.Contains(isExact, plain) && !isAccount
		})
	}
	return find(givenHeaders), find(familyHeaders)
}

// FullName joins the halves of a name in the order of their script.
func FullName(given, family string) string {
	isOtherScript := func(r rune) bool {
		return !unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana)
	}
	if !strings.ContainsFunc(given+family, isOtherScript) {
		return family + given
	}
	return strings.TrimSpace(given + " " + family)
}
