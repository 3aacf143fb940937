package sheet_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/hongyan-sms/hongyan/internal/sheet"
)

func TestTextIsReadAsItWasSavedOrRefused(t *testing.T) {
	for _, c := range []struct {
		encoding, name string
		detected       bool
	}{
		{"big5", "陳大文 林美玲", true},
		{"shift_jis", "山田太郎 さとうはなこ", true},
		{"windows-1252", "François Müller", true},
		{"windows-1251", "Иван Мария Петров Ольга", false},
	} {
		charset, err := htmlindex.Get(c.encoding)
		require.NoError(t, err)
		content, err := charset.NewEncoder().Bytes([]byte("phone,name\n13800138000," + c.name + "\n"))
		require.NoError(t, err)
		rows, err := read(content, sheet.Options{})
		if !c.detected {
			require.ErrorContains(t, err, "encoding: line 2")
			rows, err = read(content, sheet.Options{Encoding: c.encoding})
		}
		require.NoError(t, err)
		require.Equal(t, c.name, rows[0].Cells[1])
	}
}
