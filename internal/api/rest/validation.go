package rest

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var (
	errBodyTooLarge = problem.Define(problem.TooLarge, "body_too_large", "this is more than the %d MB that can be sent at once", "提交的内容超过了 %d MB 的上限")
	errMalformed    = problem.Define(problem.Invalid, "malformed_request", "the request cannot be read", "无法解析请求")
	errRequired     = problem.Define(problem.Invalid, "required", "this field is required", "此字段为必填项")
	errInvalidValue = invalidField("this value is not accepted", "取值无效")
)

func invalidField(english, chinese string) *problem.Definition {
	return problem.Define(problem.Invalid, "invalid_field", english, chinese)
}

// Huma's validator writes its messages for programmers. Each is recognised by its format, and replaced with a message for
// people. The first pattern that matches decides.
var (
	requiredProperty = formatPattern(validation.MsgExpectedRequiredProperty)
	translations     = []struct {
		pattern *regexp.Regexp
		problem *problem.Definition
	}{
		{formatPattern(validation.MsgUnexpectedProperty), invalidField("there is no such field", "没有此字段")},
		{formatPattern("unknown query parameter"), invalidField("there is no such option", "没有此选项")},
		{formatPattern(validation.MsgExpectedRFC3339DateTime), invalidField("give a date and a time", "请填写日期和时间")},
		{formatPattern(validation.MsgExpectedRFC3339Date), invalidField("give a date such as 2027-01-31", "请填写日期，如 2027-01-31")},
		{formatPattern(validation.MsgExpectedBoolean), invalidField("choose yes or no", "请选择是或否")},
		{formatPattern(validation.MsgExpectedNumber), invalidField("give a number", "须为数字")},
		{formatPattern(validation.MsgExpectedInteger), invalidField("give a whole number", "须为整数")},
		{formatPattern("invalid integer"), invalidField("give a whole number", "须为整数")},
		{formatPattern(validation.MsgExpectedString), invalidField("give a text", "须为文本")},
		{formatPattern(validation.MsgExpectedArray), invalidField("give a list", "须为列表")},
		{formatPattern(strings.Replace(validation.MsgExpectedOneOf, "%s", ignoredVerb, 1)), invalidField("this is not one of the choices", "不在可选范围内")},
		{formatPattern(validation.MsgExpectedMinimumNumber), invalidField("give %s or more", "不得小于 %s")},
		{formatPattern(validation.MsgExpectedMaximumNumber), invalidField("give %s or less", "不得大于 %s")},
		{formatPattern(fmt.Sprintf(validation.MsgExpectedMinLength, 1)), invalidField("this field is required", "此字段为必填项")},
		{formatPattern(validation.MsgExpectedMinLength), invalidField("give at least %s characters", "至少需要 %s 个字符")},
		{formatPattern(validation.MsgExpectedMaxLength), invalidField("this may have at most %s characters", "不得超过 %s 个字符")},
		{formatPattern(fmt.Sprintf(validation.MsgExpectedBePattern, "HH:MM")), invalidField("give a time of day such as 08:00", "请填写时间，如 08:00")},
		{formatPattern(validation.MsgExpectedMinItems), invalidField("choose at least %s", "至少需要 %s 项")},
		{formatPattern(validation.MsgExpectedMaxItems), invalidField("choose at most %s", "不得超过 %s 项")},
		{formatPattern(validation.MsgExpectedMaxProperties), invalidField("give at most %s", "不得超过 %s 项")},
		{formatPattern(validation.MsgExpectedArrayItemsUnique), invalidField("something is given twice", "有重复的项")},
	}
)

// ignoredVerb is a placeholder in a format. It matches any value, which is not captured for the translated message.
const ignoredVerb = "%_"

// formatPattern returns a pattern that matches what a format prints, and captures the values.
func formatPattern(format string) *regexp.Regexp {
	verbs := strings.NewReplacer("%s", "(.*)", "%v", "(.*)", "%d", "(.*)", ignoredVerb, ".*")
	return regexp.MustCompile("^" + verbs.Replace(regexp.QuoteMeta(format)) + "$")
}

// invalidRequest returns the problem for the first error that the validator found. It leaves out the value, which may be a secret.
func invalidRequest(status int, message string, causes []error) *problem.Problem {
	switch {
	case status == http.StatusRequestEntityTooLarge:
		return errBodyTooLarge.New(maxJSONBytes >> 20)
	case status >= http.StatusInternalServerError:
		return errInternal.New()
	}
	detail, ok := errors.AsType[*huma.ErrorDetail](errors.Join(causes...))
	if !ok {
		return errMalformed.New().WithHint("%s", message)
	}
	if status != http.StatusUnprocessableEntity {
		return errMalformed.New().WithHint("%s", detail.Message)
	}
	_, field, _ := strings.Cut(detail.Location, ".")
	if match := requiredProperty.FindStringSubmatch(detail.Message); match != nil {
		return errRequired.New().At(strings.TrimPrefix(field+"."+match[1], "."))
	}
	return translate(detail.Message).At(field)
}

// translate keeps the validator's message as a hint for programs, unless the translation includes the message's value.
func translate(message string) *problem.Problem {
	for _, known := range translations {
		switch match := known.pattern.FindStringSubmatch(message); len(match) {
		case 1:
			return known.problem.New().WithHint("%s", message)
		case 2:
			return known.problem.New(match[1])
		}
	}
	return errInvalidValue.New().WithHint("%s", message)
}
