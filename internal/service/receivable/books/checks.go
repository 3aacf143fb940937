package books

import (
	"cmp"
	"maps"
	"net/mail"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/terms"
)

const (
	// DefaultBook holds the receivables that name no other.
	DefaultBook = "default"
	// MostStaff is how many staff a merchant may have, leavers included.
	MostStaff = 5000

	longestCode       = 64
	longestName       = 100
	longestCustomer   = 200
	longestInstalment = 32
	longestAddress    = 254
	largestAmount     = money.Amount(1e16 - 1) // What money.Parse reads at most.
)

// AddressKinds lists the keys of a person's addresses.
func AddressKinds() []string { return []string{"email", "phone", "dingtalk_app", "wecom_app"} }

var (
	errRequired = problem.Define(problem.Invalid, "required", "this field is required", "此字段为必填项")
	errTooLong  = problem.Define(problem.Invalid, "too_long", "this may have at most %d characters", "不得超过 %d 个字符")
	errControl  = problem.Define(problem.Invalid, "invalid_text", "this holds a control character", "含有不可见的控制字符")
	errKind     = problem.Define(problem.Invalid, "unknown_address_kind", "%.40q is not a kind of address; use %s", "%.40q 不是有效的地址类型，可用：%s")
	errMail     = problem.Define(problem.Invalid, "invalid_address", "give one mail address, such as name@example.com", "请填写一个邮箱地址，如 name@example.com")
	errUserID   = problem.Define(problem.Invalid, "invalid_address", "give one user ID, with no space, comma or |", "请填写一个成员账号，不能含空格、逗号或 |")
	errDecimals = problem.Define(problem.Invalid, "invalid_amount", "an amount in %s has at most %d decimals", "%s 金额最多 %d 位小数")
	errHuge     = problem.Define(problem.Invalid, "invalid_amount", "an amount has at most 12 digits before the point", "金额的整数部分最多 12 位")
	errCrowd    = problem.Define(problem.Conflict, "too_many_staff", "a merchant may have at most %d staff, leavers included", "每个商户最多 %d 名员工（含已离职）")
	errCycle    = problem.Define(problem.Invalid, "supervisor_cycle", "%s would be their own supervisor, directly or through others", "%s 将直接或间接成为自己的上级")
)

// CheckPerson trims a person's fields, spells their phone in E.164, drops empty addresses, and says what is wrong.
func CheckPerson(p *store.Person, region string) error {
	err := cmp.Or(required("code", &p.Code, longestCode), required("name", &p.Name, longestName),
		optional("role", &p.Role, longestCode), optional("supervisor_code", &p.SupervisorCode, longestCode))
	addresses := map[string]string{}
	for _, kind := range slices.Sorted(maps.Keys(p.Addresses)) {
		address, fault := checkAddress(kind, p.Addresses[kind], region)
		if err = cmp.Or(err, fault); address != "" {
			addresses[kind] = address
		}
	}
	p.Addresses = addresses
	return err
}

func checkAddress(kind, address, region string) (string, error) {
	if !slices.Contains(AddressKinds(), kind) {
		return "", errKind.New(kind, strings.Join(AddressKinds(), ", ")).At("addresses")
	}
	at := "addresses." + kind
	if err := optional(at, &address, longestAddress); err != nil || address == "" {
		return "", err
	}
	switch kind {
	case "phone":
		number, err := phone.Parse(address, region)
		return string(number), problem.In(at, err)
	case "email":
		parsed, err := mail.ParseAddress(address)
		if err != nil || parsed.Address != address || utf8.RuneCountInString(address) != len(address) {
			return "", errMail.New().At(at)
		}
	default: // These would send one person's digest to several, or to the whole company.
		if strings.ContainsAny(address, ",|") || strings.ContainsFunc(address, unicode.IsSpace) || address == "@all" {
			return "", errUserID.New().At(at)
		}
	}
	return address, nil
}

// CheckStaff says what is wrong with all of a merchant's staff as they would be: too many, or a circle of supervisors.
func CheckStaff(staff []store.Person) error {
	if len(staff) > MostStaff {
		return errCrowd.New(MostStaff)
	}
	everyone, reachedFrom := team.Of(staff), map[*store.Person]*store.Person{}
	for i := range staff {
		start, person := &staff[i], &staff[i]
		for ; person != nil && reachedFrom[person] == nil; person = everyone.Find(person.SupervisorCode) {
			reachedFrom[person] = start
		}
		if person != nil && reachedFrom[person] == start {
			return errCycle.New(person.Code).At("supervisor_code")
		}
	}
	return nil
}

// CheckDebtor trims a debtor's fields, and says what is wrong.
func CheckDebtor(d *store.Debtor) error {
	err := cmp.Or(required("name", &d.Name, longestCustomer), optional("owner", &d.Owner, longestName), optional("terms", &d.Terms, longestCode))
	if err == nil && d.Terms != "" {
		_, err = terms.Parse(d.Terms)
		return problem.In("terms", err)
	}
	return err
}

// CheckBook trims a book's name, or makes it the default one, and says what is wrong.
func CheckBook(book *string) error {
	*book = cmp.Or(strings.TrimSpace(*book), DefaultBook)
	return optional("book", book, longestName)
}

// CheckReceivable trims a receivable's fields, fills in its book, spells its currency in capitals, and says what is wrong.
func CheckReceivable(r *store.Receivable) error {
	r.Currency = strings.ToUpper(strings.TrimSpace(r.Currency))
	return cmp.Or(required("number", &r.Number, longestName), optional("instalment", &r.Instalment, longestInstalment),
		CheckBook(&r.Book), optional("owner", &r.Owner, longestName),
		money.CheckCurrency(r.Currency), problem.In("amount", CheckAmount(r.Amount, r.Currency)))
}

// CheckAmount refuses an amount that is too large, or finer than a currency's smallest coin.
func CheckAmount(amount money.Amount, code string) error {
	if amount > largestAmount || amount < -largestAmount {
		return errHuge.New()
	}
	known, _ := currency.ParseISO(code)
	decimals, _ := currency.Standard.Rounding(known)
	if _, fraction, _ := strings.Cut(amount.In(code), "."); len(fraction) > decimals {
		return errDecimals.New(code, decimals)
	}
	return nil
}

func required(name string, text *string, longest int) error {
	if strings.TrimSpace(*text) == "" {
		return errRequired.New().At(name)
	}
	return optional(name, text, longest)
}

func optional(name string, text *string, longest int) error {
	*text = strings.TrimSpace(*text)
	switch {
	case utf8.RuneCountInString(*text) > longest:
		return errTooLong.New(longest).At(name)
	case !utf8.ValidString(*text) || strings.ContainsFunc(*text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
		return errControl.New().At(name)
	}
	return nil
}
