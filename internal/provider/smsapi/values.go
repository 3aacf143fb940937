package smsapi

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// AllowLinksField sets Limits.AllowLinks.
var AllowLinksField = provider.Field{
	Name: "allow_links", Type: provider.Switch, Advanced: true, Label: provider.Bilingual("Allow links in values", "允许变量含链接"),
	Hint: provider.Bilingual("Only if the provider allows it for this account.", "仅当服务商已为此账号放开时开启。"),
}

// MaxValueLengthField sets Limits.MaxValueLength. A nil default sets no limit.
func MaxValueLengthField(defaultValue any) provider.Field {
	return provider.Field{
		Name: "longest_value", Type: provider.Integer, Advanced: true, Min: 1, Max: 500, Default: defaultValue,
		Label: provider.Bilingual("Most characters in a value", "变量最多字数"),
	}
}

// Limits is what a mainland provider asks of a template's values. They differ between accounts.
type Limits struct {
	MaxValueLength int  `json:"longest_value"`
	AllowLinks     bool `json:"allow_links"`
}

// A bare name counts only under a common suffix, so that "J.Smith" and "12.50" pass.
var link = regexp.MustCompile(`(?i)[a-z]://|\bwww\.[a-z\d]|[a-z\d]\.(?:com|cn|net|org|cc|top|vip|xyz|io)\b|[a-z\d]\.[a-z]{2,}/|\b\d{1,3}(?:\.\d{1,3}){3}\b`)

// Check returns the code of why a value would be refused, or "".
func (l Limits) Check(value string) string {
	switch {
	case l.MaxValueLength > 0 && utf8.RuneCountInString(value) > l.MaxValueLength:
		return "value_too_long"
	case strings.ContainsAny(value, "【】"):
		return "value_has_brackets"
	case !l.AllowLinks && link.MatchString(value):
		return "value_has_link"
	}
	return ""
}
