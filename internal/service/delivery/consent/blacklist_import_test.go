package consent_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func blacklistEntries(f *apptest.Fixture) (entries []string) {
	for _, e := range f.Items("/blacklist") {
		entries = append(entries, fmt.Sprint(e["phone"], " ", e["scope"], " ", e["reason"]))
	}
	return entries
}

func TestABlacklistImportOnlyEverBlocksMore(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.Call("POST /blacklist", object{"phone": "13800138000", "scope": "all", "reason": "律师函"})
	file, err := simplifiedchinese.GBK.NewEncoder().String("十二月黑名单\r\n\r\n姓名,手机号码,备注,原因\r\n" +
		"张三,13800138000,,投诉\r\n李四,138 0013 8001,老客户,投诉\r\n王五,138****8002,,\r\n赵六,13800138003,,\r\n李四,+8613800138001,,\r\n合计,5,,\r\n")
	require.NoError(t, err)
	answer := f.Try("POST /blacklist/import?reason=old", []byte(file), "Accept-Language", "zh")
	require.Equal(t, http.StatusOK, answer.Status)
	reject := apptest.Objects(answer.Body["rejects"])[0]
	require.Equal(t, object{"rows": 5.0, "hidden_rows": 0.0, "encoding": "gbk", "added": 2.0, "already": 2.0, "skipped": 0.0, "rejected": 1.0, "rejects": []any{reject}}, answer.Body)
	require.EqualValues(t, 6, reject["line"])
	require.Contains(t, reject["reason"], "手机号")
	require.Equal(t, []string{"+8613800138000 all 律师函", "+8613800138001 marketing 投诉", "+8613800138003 marketing old"}, blacklistEntries(f))

	require.EqualValues(t, 2, f.Call("POST /blacklist/import?scope=all", []byte("13800138001\n13800138004\n13800138000"))["added"])
	require.Equal(t, []string{"+8613800138000 all 律师函", "+8613800138001 all 投诉", "+8613800138003 marketing old", "+8613800138004 all "}, blacklistEntries(f))
}

func TestABlacklistFileSkipsThoseWhoHaveNotRefused(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	done := f.Call("POST /blacklist/import", []byte("手机号,是否退订,是否同意营销\n13800138000,否,\n13800138001,,是\n13800138002,否,否\n13800138003,是,是\n13800138004,,\n"))
	require.Subset(t, done, object{"rows": 5.0, "added": 3.0, "skipped": 2.0})
	require.Equal(t, []any{"+8613800138002", "+8613800138003", "+8613800138004"}, apptest.Pluck(f.Items("/blacklist"), "phone"))
}

func TestABlacklistFileThatCannotBeReadChangesNothing(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	var long strings.Builder
	for i := range 2500 {
		fmt.Fprintf(&long, "139%08d\n", i)
	}
	require.Equal(t, 422, f.Try("POST /blacklist/import?encoding=gbk", []byte(long.String()+"\x81\x20\n")).Status)
	two := []byte("本人,家属\n13800138000,13800138001\n")
	require.Contains(t, f.Refused(422, "phone_column_ambiguous", "POST /blacklist/import", two), "column: ")
	f.Refused(422, "column_not_found", "POST /blacklist/import?column=x", two)
	f.Refused(422, "phone_column_missing", "POST /blacklist/import", []byte("name\nx\n"))
	f.Refused(422, "phone_scientific", "POST /blacklist/import", []byte("1.38E+10\n1.39E+10\n"))
	f.Refused(422, "phone_masked", "POST /blacklist/import", []byte("138****8000\n139****9000\n"))
	require.Equal(t, 422, f.Try("POST /blacklist/import?encoding=klingon", []byte("13800138000")).Status)
	require.Equal(t, 422, f.Try("POST /blacklist/import?dry_run=true", []byte("13800138000")).Status)
	require.Empty(t, blacklistEntries(f))

	f.Call("POST /blacklist/import?column=家属", two)
	require.Equal(t, []string{"+8613800138001 marketing "}, blacklistEntries(f))
	done := f.Call("POST /blacklist/import", []byte(long.String()+strings.Repeat("12\n", 101)))
	require.Equal(t, []any{2500.0, 101.0, 100}, []any{done["added"], done["rejected"], len(apptest.Objects(done["rejects"]))})
	require.Len(t, blacklistEntries(f), 2501)
}
