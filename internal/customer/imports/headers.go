package imports

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/field"
)

const (
	consentSource = "consent_source"
	consentAt     = "consent_at"
)

var (
	// builtInFields are also the first columns of an export.
	builtInFields = []string{field.Phone, field.Name, field.Tags, consentSource, consentAt}

	mobileHeaders = strings.Fields(`mobile mobilephone mobilenumber mobileno mobilephonenumber cell cellphone cellnumber msisdn
		手机 手机号 手机号码 移动电话 联系手机 手機 手機號 手機號碼 行動電話`)
	// usualHeaders has the best header for each field first.
	usualHeaders = map[string][]string{
		field.Phone: slices.Concat(mobileHeaders,
			strings.Fields("phone phonenumber phoneno tel telephone telephonenumber 电话 电话号码 联系电话 联系方式 電話 電話號碼 聯絡電話")),
		field.Name:    strings.Fields("name fullname 姓名 真实姓名 名字 联系人 名称 聯絡人 名稱"),
		field.Tags:    strings.Fields("tags tag labels label 标签 標籤"),
		consentSource: strings.Fields("consentsource optinsource 授权来源 同意来源"),
		consentAt:     strings.Fields("consentat consenttime consentdate optintime optindate 授权时间 授权日期 同意时间"),
	}

	// Remarks such as (required), and punctuation.
	headerDecoration = regexp.MustCompile(`\(.*\)|[\s_.*:#-]`)
	headerOwner      = regexp.MustCompile(`^(?:customer|member|contact|client|客户|会员|顾客|客戶|會員)`)
)

// plainHeader makes 会员手机号（必填） into 手机号, and Customer_Name into name.
func plainHeader(header string) string {
	const longest = 100
	if len(header) > longest {
		return ""
	}
	return headerOwner.ReplaceAllString(headerDecoration.ReplaceAllString(strings.ToLower(width.Fold.String(header)), ""), "")
}

func isUsualHeader(header string) bool {
	plain := plainHeader(header)
	for _, usual := range usualHeaders {
		if slices.Contains(usual, plain) {
			return true
		}
	}
	return false
}
