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
	// MaxStaff is how many staff a merchant may have, leavers included.
	MaxStaff = 5000

	maxCodeLength       = 64
	maxNameLength       = 100
	maxCustomerLength   = 200
	maxInstalmentLength = 32
	maxAddressLength    = 254
	maxAmount           = money.Amount(1e16 - 1) // What money.Parse reads at most.
)

// AddressKinds lists the keys of a person's addresses.
func AddressKinds() []string { return []string{"email", "phone", "dingtalk_app", "wecom_app"} }

var (
	errRequired       = problem.Define(problem.Invalid, "required", "this field is required", "此字段为必填项")
	errTooLong        = problem.Define(problem.Invalid, "too_long", "this may have at most %d characters", "不得超过 %d 个字符")
	errControl        = problem.Define(problem.Invalid, "invalid_text", "this holds a control character", "含有不可见的控制字符")
	errKind           = problem.Define(problem.Invalid, "unknown_address_kind", "%.40q is not a kind of address; use %s", "%.40q 不是有效的地址类型，可用：%s")
	errMail           = problem.Define(problem.Invalid, "invalid_address", "give one mail address, such as name@example.com", "请填写一个邮箱地址，如 name@example.com")
	errUserID         = problem.Define(problem.Invalid, "invalid_address", "give one user ID, with no space, comma or |", "请填写一个成员账号，不能含空格、逗号或 |")
	errDecimals       = problem.Define(problem.Invalid, "invalid_amount", "an amount in %s has at most %d decimals", "%s 金额最多 %d 位小数")
	errAmountTooLarge = problem.Define(problem.Invalid, "invalid_amount", "an amount has at most 12 digits before the point", "金额的整数部分最多 12 位")
	errTooManyStaff   = problem.Define(problem.Conflict, "too_many_staff", "a merchant may have at most %d staff, leavers included", "每个商户最多 %d 名员工（含已离职）")
	errCycle          = problem.Define(problem.Invalid, "supervisor_cycle", "%s would be their own supervisor, directly or through others", "%s 将直接或间接成为自己的上级")
)

// CheckPerson normalizes and validates a person. It trims the fields, puts the phone in E.164, and drops empty
// addresses.
func CheckPerson(p *store.Person, region string) error {
	err := cmp.Or(validateRequired("code", &p.Code, maxCodeLength), validateRequired("name", &p.Name, maxNameLength),
		validateOptional("role", &p.Role, maxCodeLength), validateOptional("supervisor_code", &p.SupervisorCode, maxCodeLength))
	addresses := map[string]string{}
	for _, kind := range slices.Sorted(maps.Keys(p.Addresses)) {
		address, fault := checkAddress(kind, p.Addresses[kind], region)
		err = cmp.Or(err, fault)
		if address != "" {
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
	if err := validateOptional(at, &address, maxAddressLength); err != nil || address == "" {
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

// CheckStaff validates a merchant's whole staff after a change: the number of people, and that supervisors form no
// cycle.
func CheckStaff(staff []store.Person) error {
	if len(staff) > MaxStaff {
		return errTooManyStaff.New(MaxStaff)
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

// CheckDebtor trims and validates a debtor's fields.
func CheckDebtor(d *store.Debtor) error {
	err := cmp.Or(validateRequired("name", &d.Name, maxCustomerLength), validateOptional("owner", &d.Owner, maxNameLength), validateOptional("terms", &d.Terms, maxCodeLength))
	if err != nil || d.Terms == "" {
		return err
	}
	_, err = terms.Parse(d.Terms)
	return problem.In("terms", err)
}

// CheckBook trims and validates a book's name. An empty name becomes DefaultBook.
func CheckBook(book *string) error {
	*book = cmp.Or(strings.TrimSpace(*book), DefaultBook)
	return validateOptional("book", book, maxNameLength)
}

// CheckReceivable normalizes and validates a receivable. It trims the fields, fills in the book, and puts the currency
// in capitals.
func CheckReceivable(r *store.Receivable) error {
	r.Currency = strings.ToUpper(strings.TrimSpace(r.Currency))
	return cmp.Or(validateRequired("number", &r.Number, maxNameLength), validateOptional("instalment", &r.Instalment, maxInstalmentLength),
		CheckBook(&r.Book), validateOptional("owner", &r.Owner, maxNameLength),
		money.CheckCurrency(r.Currency), problem.In("amount", CheckAmount(r.Amount, r.Currency)))
}

// CheckAmount refuses an amount that is too large, or has more decimals than its currency.
func CheckAmount(amount money.Amount, code string) error {
	if amount > maxAmount || amount < -maxAmount {
		return errAmountTooLarge.New()
	}
	known, _ := currency.ParseISO(code)
	decimals, _ := currency.Standard.Rounding(known)
	if _, fraction, _ := strings.Cut(amount.In(code), "."); len(fraction) > decimals {
		return errDecimals.New(code, decimals)
	}
	return nil
}

func validateRequired(name string, text *string, maxLength int) error {
	if strings.TrimSpace(*text) == "" {
		return errRequired.New().At(name)
	}
	return validateOptional(name, text, maxLength)
}

// validateOptional trims a text in place, and checks its length and characters.
func validateOptional(name string, text *string, maxLength int) error {
	*text = strings.TrimSpace(*text)
	switch {
	case utf8.RuneCountInString(*text) > maxLength:
		return errTooLong.New(maxLength).At(name)
	case !utf8.ValidString(*text) || strings.ContainsFunc(*text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
		return errControl.New().At(name)
	}
	return nil
}
