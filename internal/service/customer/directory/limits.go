package directory

import (
	"strings"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The limits. Lengths are in characters.
const (
	MaxNameLength          = 200
	MaxValueLength         = 1000
	MaxAttributeNameLength = 100
	MaxTagLength           = 50
	MaxConsentSourceLength = 200
	MaxAttributes          = 200
	MaxTags                = 10_000
	MaxTagsPerCustomer     = 100
	// MaxValueBytes bounds all of one customer's values together.
	MaxValueBytes = 32_000
)

// TagSeparators split a cell into tags, so no tag may hold one.
const TagSeparators = ",;|，；、"

// ErrValueType says that a value does not fit its attribute. It takes the value and the type's Noun.
var ErrValueType = problem.Define(problem.Invalid, "value_type",
	"%.40q is not %s, which is this attribute's type", "%.40q 不是%s，与该属性的类型不符")

var (
	errTooLong = problem.Define(problem.Invalid, "value_too_long", "this may have at most %d characters", "不得超过 %d 个字符")
	errControl = problem.Define(problem.Invalid, "invalid_character",
		"this holds a control character or bytes that are not text", "含有控制字符或非文本字节")
	errValuesTooLarge = problem.Define(problem.Invalid, "attributes_too_large",
		"one customer's attributes may have at most %d bytes together", "单个客户的属性合计不得超过 %d 字节")
	errAttributeName = problem.Define(problem.Invalid, "invalid_attribute_name",
		"%.40q cannot name an attribute: give 1 to %d characters, other than phone, name and tags",
		"%.40q 不能作为属性名：须为 1 至 %d 个字符，且不能是 phone、name 或 tags")
	errTooManyAttributes = problem.Define(problem.Invalid, "too_many_attributes",
		"%q would be one more than the %d attributes that a merchant may have", "无法新增 %q：每个商户最多 %d 个属性")
	errTag = problem.Define(problem.Invalid, "invalid_tag",
		"%.60q cannot be a tag: give 1 to %d characters, with none of %s", "%.60q 不能作为标签：须为 1 至 %d 个字符，且不含 %s")
	errTooManyTags = problem.Define(problem.Invalid, "too_many_tags",
		"%q would be one more than the %d tags that a merchant may have", "无法新增 %q：每个商户最多 %d 个标签")
	errTooManyCustomerTags = problem.Define(problem.Invalid, "too_many_customer_tags",
		"one customer may have at most %d tags", "单个客户最多 %d 个标签")
)

// CheckTag returns a problem unless name is a valid tag.
func CheckTag(name string) *problem.Problem {
	if strings.TrimSpace(name) == "" || strings.ContainsAny(name, TagSeparators) || checkText(name, MaxTagLength) != nil {
		return errTag.New(name, MaxTagLength, TagSeparators)
	}
	return nil
}

// CheckAttributeName returns a problem unless name is valid for an attribute.
func CheckAttributeName(name string) *problem.Problem {
	key := field.Key(name)
	reserved := key == field.Phone || key == field.Name || key == field.Tags
	if key == "" || reserved || checkText(name, MaxAttributeNameLength) != nil {
		return errAttributeName.New(name, MaxAttributeNameLength)
	}
	return nil
}

func checkTags(names []string) *problem.Problem {
	if len(names) > MaxTagsPerCustomer {
		return errTooManyCustomerTags.New(MaxTagsPerCustomer)
	}
	for _, name := range names {
		if invalid := CheckTag(name); invalid != nil {
			return invalid
		}
	}
	return nil
}

func checkText(text string, maxLength int) *problem.Problem {
	if len(text) > maxLength && utf8.RuneCountInString(text) > maxLength {
		return errTooLong.New(maxLength)
	}
	for i := range len(text) {
		if b := text[i]; b < ' ' && b != '\t' && b != '\n' && b != '\r' {
			return errControl.New()
		}
	}
	if !utf8.ValidString(text) {
		return errControl.New()
	}
	return nil
}
