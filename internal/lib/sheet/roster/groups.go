package roster

import (
	"regexp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// ownGroup is a group of columns that are about the person themselves, as those under 推荐人 or Email are not.
var ownGroup = regexp.MustCompile(`^(?:基本|基础|个人|個人|联系|联络|聯絡|通讯|basic|personal|general|contact)?(?:信息|資訊|资料|資料|方式|情况|档案|info|information|details|data)?$`)

// significantGroup matches a group, such as 推荐人, whose columns would otherwise be taken for the customer's own.
var significantGroup = regexp.MustCompile(`^(?:所属|专属)?(?:` + thirdParties + `|收[货件]人|买家|recipient|buyer)(?:信息|资料|info|information|details)?$`)

// IsGroup reports whether a cell above several headers changes what they mean, as 推荐人 and 是否退订 do.
func IsGroup(cell string) bool {
	return significantGroup.MatchString(Plain(cell)) || QuestionOf(cell).Asks()
}

// HeadersOf names a table's columns. Under a header of two rows, a column keeps its own name, such as 手机 under 基本信息.
// The group's name is added if it is needed to tell columns apart or changes their meaning, as in 推荐人 手机.
func HeadersOf(table *sheet.Table) Headers {
	uses := map[string]int{}
	for at := range table.Headers {
		uses[field.Key(table.OwnName(at))]++
	}
	headers := make(Headers, len(table.Headers))
	for at := range headers {
		full, own := table.Name(at), table.OwnName(at)
		group := strings.TrimSuffix(full, own)
		readsAlike := !IsHeader(own) && QuestionOf(own).ReadsLike(QuestionOf(full)) && uses[field.Key(own)] == 1
		headers[at] = full
		if readsAlike || ownGroup.MatchString(Plain(group)) {
			headers[at] = own
		}
	}
	return headers
}
