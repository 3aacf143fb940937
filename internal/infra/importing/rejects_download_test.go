package importing

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

func TestAPageOfLongRejectedRowsEndsEarlyAndLosesNone(t *testing.T) {
	folder, err := blob.OpenFolder(t.TempDir())
	require.NoError(t, err)
	defer folder.Close()
	files, rejects := Files{Store: folder, Folder: "imports"}, NewRejects()
	defer rejects.Close()
	const rows = 7
	for line := range rows {
		require.NoError(t, rejects.Add(sheet.Row{Line: line + 1, Cells: []string{strings.Repeat("x", 1<<20)}}, ErrNotFound.New()))
	}
	require.NoError(t, files.saveRejects(t.Context(), 1, 1, rejects))
	read := func(request page.Request) (page.Of[sheet.RejectedRow], []int) {
		file, err := files.Open(t.Context(), files.RejectsKey(1, 1))
		require.NoError(t, err)
		found, err := storedRejects{file}.page(t.Context(), request)
		require.NoError(t, err)
		return found, xslices.Map(found.Items, func(row sheet.RejectedRow) int { return row.Line * len(row.Cells) })
	}
	first, lines := read(page.Request{Total: true})
	require.Equal(t, []any{[]int{1, 2, 3, 4, 5}, rows}, []any{lines, *first.Total})
	second, lines := read(page.Request{Cursor: first.NextCursor})
	require.Equal(t, []any{[]int{6, 7}, ""}, []any{lines, second.NextCursor})
}
