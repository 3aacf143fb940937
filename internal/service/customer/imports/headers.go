package imports

import (
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

const (
	consentSource = directory.ConsentSourceField
	consentAt     = directory.ConsentAtField
	// These two roles are found by their headers alone, so an attribute can be mapped under either name.
	givenName, familyName = "given name", "family name"
)

var (
	// builtInFields are also the first columns of an export.
	builtInFields = []string{field.Phone, field.Name, field.Tags, consentSource, consentAt}

	// usualHeaders lists the headers that are recognised for each field, best first.
	usualHeaders = map[string][]string{
		field.Phone:   roster.PhoneHeaders,
		field.Name:    roster.NameHeaders,
		field.Tags:    strings.Fields("tags tag labels label 标签 標籤"),
		consentSource: strings.Fields("consentsource optinsource 授权来源 同意来源"),
		consentAt:     strings.Fields("consentat consenttime consentdate optintime optindate 授权时间 授权日期 同意时间"),
	}
)

func isUsualHeader(header string) bool {
	plain := roster.Plain(header)
	for _, usual := range usualHeaders {
		if slices.Contains(usual, plain) {
			return true
		}
	}
	return roster.IsHeader(header) || roster.QuestionOf(header).Asks()
}
