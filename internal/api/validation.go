package api

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"github.com/hongyan-sms/hongyan/internal/problem"
)

var (
	errBodyTooLarge = problem.Define(problem.TooLarge, "body_too_large", "a JSON body may have at most %d bytes", "JSON 请求体不得超过 %d 字节")
	errMalformed    = problem.Define(problem.Invalid, "malformed_request", "the request cannot be read: %s", "无法解析请求：%s")
	errRequired     = problem.Define(problem.Invalid, "required", "this field is required", "此字段为必填项")
)

// The validator words its findings in English only, so they are recognised by their formats.
var (
	requiredProperty = formatPattern(validation.MsgExpectedRequiredProperty)
	inChinese        = map[*regexp.Regexp]string{
		formatPattern(validation.MsgUnexpectedProperty):      "没有此字段",
		formatPattern(validation.MsgExpectedRFC3339DateTime): "须为 RFC 3339 格式的时间",
		formatPattern(validation.MsgExpectedBoolean):         "须为 true 或 false",
		formatPattern(validation.MsgExpectedNumber):          "须为数字",
		formatPattern(validation.MsgExpectedInteger):         "须为整数",
		formatPattern(validation.MsgExpectedString):          "须为字符串",
		formatPattern(validation.MsgExpectedArray):           "须为数组",
		formatPattern(validation.MsgExpectedObject):          "须为对象",
		formatPattern(validation.MsgExpectedOneOf):           "须为以下之一：$1",
		formatPattern(validation.MsgExpectedMinimumNumber):   "不得小于 $1",
		formatPattern(validation.MsgExpectedMaximumNumber):   "不得大于 $1",
		formatPattern(validation.MsgExpectedMinLength):       "至少需要 $1 个字符",
		formatPattern(validation.MsgExpectedMaxLength):       "不得超过 $1 个字符",
		formatPattern(validation.MsgExpectedBePattern):       "格式须为 $1",
		formatPattern(validation.MsgExpectedMinItems):        "至少需要 $1 项",
		formatPattern(validation.MsgExpectedMaxItems):        "不得超过 $1 项",
		formatPattern(validation.MsgExpectedMaxProperties):   "不得超过 $1 项",
	}
)

func formatPattern(format string) *regexp.Regexp {
	verbs := strings.NewReplacer("%s", "(.*)", "%v", "(.*)", "%d", "(.*)")
	return regexp.MustCompile("^" + verbs.Replace(regexp.QuoteMeta(format)) + "$")
}

// invalidRequest words the first fault that the validator found. It leaves out the value, which may be a secret.
func invalidRequest(status int, message string, causes []error) *problem.Problem {
	switch {
	case status == http.StatusRequestEntityTooLarge:
		return errBodyTooLarge.New(largestJSON)
	case status >= http.StatusInternalServerError:
		return errInternal.New()
	}
	finding, ok := errors.AsType[*huma.ErrorDetail](errors.Join(causes...))
	if !ok {
		return errMalformed.New(message)
	}
	if status != http.StatusUnprocessableEntity {
		return errMalformed.New(finding.Message)
	}
	_, field, _ := strings.Cut(finding.Location, ".")
	if match := requiredProperty.FindStringSubmatch(finding.Message); match != nil {
		return errRequired.New().At(strings.TrimPrefix(field+"."+match[1], "."))
	}
	found := &problem.Problem{Code: "invalid_field", Field: field, English: finding.Message, Chinese: "取值无效（" + finding.Message + "）"}
	for pattern, chinese := range inChinese {
		if pattern.MatchString(finding.Message) {
			found.Chinese = pattern.ReplaceAllString(finding.Message, chinese)
		}
	}
	return found
}
