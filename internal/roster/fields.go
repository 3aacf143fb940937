package roster

import (
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/field"
)

// NameHeaders has the plain headers of a name column, the best first.
var NameHeaders = strings.Fields("name fullname 姓名 真实姓名 名字 联系人 名称 聯絡人 名稱")

// FieldOf returns field.Name or field.Phone for one of their usual headers, and otherwise "".
func FieldOf(header string) string {
	switch plain := Plain(header); {
	case slices.Contains(NameHeaders, plain):
		return field.Name
	case slices.Contains(PhoneHeaders, plain):
		return field.Phone
	}
	return ""
}
