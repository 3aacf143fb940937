package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"
)

func (r *rig) blacklist() (entries []string) {
	for _, e := range r.Items("/blacklist") {
		entries = append(entries, fmt.Sprint(e["phone"], " ", e["scope"], " ", e["reason"]))
	}
	return entries
}

func TestABlacklistImportOnlyEverBlocksMore(t *testing.T) {
	r := newRig(t, 0)
	r.Call("POST /blacklist", object{"phone": "13800138000", "scope": "all", "reason": "律师函"})
	file, err := simplifiedchinese.GBK.NewEncoder().String("十二月黑名单\r\n\r\n姓名,手机号码,备注,原因\r\n" +
		"张三,13800138000,,投诉\r\n李四,138 0013 8001,老客户,投诉\r\n王五,138****8002,,\r\n赵六,13800138003,,\r\n李四,+8613800138001,,\r\n合计,5,,\r\n")
	require.NoError(t, err)
	answer := r.Try("POST /blacklist/import?reason=old", []byte(file), "Accept-Language", "zh")
	require.Equal(t, http.StatusOK, answer.Status)
	reject := objects(answer.Body["rejects"])[0]
	require.Equal(t, object{"rows": 5.0, "hidden_rows": 0.0, "encoding": "gbk", "added": 2.0, "already": 2.0, "skipped": 0.0, "rejected": 1.0, "rejects": []any{reject}}, answer.Body)
	require.EqualValues(t, 6, reject["line"])
	require.Contains(t, reject["reason"], "手机号")
	require.Equal(t, []string{"+8613800138000 all 律师函", "+8613800138001 marketing 投诉", "+8613800138003 marketing old"}, r.blacklist())

	require.EqualValues(t, 2, r.Call("POST /blacklist/import?scope=all", []byte("13800138001\n13800138004\n13800138000"))["added"])
	require.Equal(t, []string{"+8613800138000 all 律师函", "+8613800138001 all 投诉", "+8613800138003 marketing old", "+8613800138004 all "}, r.blacklist())
}

func TestABlacklistFileSkipsThoseWhoHaveNotRefused(t *testing.T) {
	r := newRig(t, 0)
	done := r.Call("POST /blacklist/import", []byte("手机号,是否退订,是否同意营销\n13800138000,否,\n13800138001,,是\n13800138002,否,否\n13800138003,是,是\n13800138004,,\n"))
	require.Subset(t, done, object{"rows": 5.0, "added": 3.0, "skipped": 2.0})
	require.Equal(t, []any{"+8613800138002", "+8613800138003", "+8613800138004"}, pluck(r.Items("/blacklist"), "phone"))
}

func TestABlacklistFileThatCannotBeReadChangesNothing(t *testing.T) {
	r := newRig(t, 0)
	var long strings.Builder
	for i := range 2500 {
		fmt.Fprintf(&long, "139%08d\n", i)
	}
	require.Equal(t, 422, r.Try("POST /blacklist/import?encoding=gbk", []byte(long.String()+"\x81\x20\n")).Status)
	two := []byte("本人,家属\n13800138000,13800138001\n")
	require.Contains(t, r.Refused(422, "phone_column_ambiguous", "POST /blacklist/import", two), "column: ")
	r.Refused(422, "column_not_found", "POST /blacklist/import?column=x", two)
	r.Refused(422, "phone_column_missing", "POST /blacklist/import", []byte("name\nx\n"))
	r.Refused(422, "phone_scientific", "POST /blacklist/import", []byte("1.38E+10\n1.39E+10\n"))
	r.Refused(422, "phone_masked", "POST /blacklist/import", []byte("138****8000\n139****9000\n"))
	require.Equal(t, 422, r.Try("POST /blacklist/import?encoding=klingon", []byte("13800138000")).Status)
	require.Equal(t, 422, r.Try("POST /blacklist/import?dry_run=true", []byte("13800138000")).Status)
	require.Empty(t, r.blacklist())

	r.Call("POST /blacklist/import?column=家属", two)
	require.Equal(t, []string{"+8613800138001 marketing "}, r.blacklist())
	done := r.Call("POST /blacklist/import", []byte(long.String()+strings.Repeat("12\n", 101)))
	require.Equal(t, []any{2500.0, 101.0, 100}, []any{done["added"], done["rejected"], len(objects(done["rejects"]))})
	require.Len(t, r.blacklist(), 2501)
}

func TestTheBlacklistsMatchesAreExportedAndImportAgain(t *testing.T) {
	r := newRig(t, 0)
	r.Call("POST /blacklist", object{"phone": "13800131111", "reason": "投诉"})
	r.Call("POST /blacklist", object{"phone": "13800132222"})
	file := r.Try("GET /blacklist/export?language=zh&last_digits=1111", nil).Raw
	require.Contains(t, string(file), "投诉,仅营销短信,商户添加,")

	other := r.node.Shop()
	other.Call("POST /blacklist/import", file)
	entries := other.Items("/blacklist")
	require.Len(t, entries, 1)
	require.Subset(t, entries[0], object{"phone": "+8613800131111", "reason": "投诉"})
}
