package sheet_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

func encoded(t *testing.T, encoding, text string) []byte {
	charset, err := htmlindex.Get(encoding)
	require.NoError(t, err)
	content, err := charset.NewEncoder().Bytes([]byte(text))
	require.NoError(t, err)
	return content
}

func TestTextIsUnicodeOrInTheEncodingOfItsRegion(t *testing.T) {
	for _, c := range []struct{ region, given, savedAs, mark, name, want string }{
		{region: "CN", savedAs: "gb18030", name: "刘䶮𠮷", want: "gbk"},
		{region: "TW", savedAs: "big5", name: "張涵俊"},
		{region: "JP", savedAs: "shift_jis", name: "山田太郎"},
		{region: "KR", savedAs: "euc-kr", name: "김민준"},
		{region: "RU", savedAs: "windows-1251", name: "Иван"},
		{region: "FR", savedAs: "windows-1252", name: "François"},
		{region: "CN", savedAs: "utf-8", name: "José"},
		{region: "CN", savedAs: "utf-16be", mark: "\ufeff", name: "张伟"},
		{region: "CN", given: "gbk", savedAs: "utf-8", mark: "\ufeff", name: "张伟"},
		{region: "CN", given: "Big5", savedAs: "big5", name: "張涵俊"},
		{region: "CN", given: "gbk", savedAs: "gbk", name: "郑伟"}, // These bytes are UTF-8 too.
	} {
		content := encoded(t, c.savedAs, c.mark+"phone,name\n13800138000,"+c.name+"\n")
		table := openTable(t, content, sheet.Options{Encoding: c.given, Legacy: sheet.EncodingOf(c.region)}, landmarks)
		require.Equal(t, []string{"13800138000," + c.name}, linesOf(t, table))
		if c.want == "" {
			c.want = c.savedAs
		}
		require.Equal(t, c.want, table.Encoding)
	}
}

func TestBytesThatDoNotFitAreRefusedWithTheirLine(t *testing.T) {
	content := encoded(t, "windows-1252", "phone,name\n"+strings.Repeat("13800138000,Ann\n", 9000)+"13800138001,José\n")
	_, err := read(content, sheet.Options{Legacy: "gbk"})
	require.ErrorContains(t, err, "encoding: line 9002 is not gbk text")
	_, err = read(content, sheet.Options{})
	require.ErrorContains(t, err, "encoding: line 9002 is not utf-8 text")
}

func TestOneDamagedRowDoesNotGarbleTheOthers(t *testing.T) {
	content := []byte("phone,name\n13800138000,张伟\n13800138001,王\xe8\x8a\n13800138002,李娜\n")
	_, err := read(content, sheet.Options{Legacy: "gbk"})
	require.ErrorContains(t, err, "encoding: most of the file is UTF-8, but line 3 is not")
	rows, err := read(content, sheet.Options{Legacy: "gbk", Encoding: "utf-8"})
	require.NoError(t, err)
	require.Equal(t, "encoding_mismatch", rows[1].Fault.Code)
	require.Equal(t, "李娜", rows[2].Cells[1])
}
