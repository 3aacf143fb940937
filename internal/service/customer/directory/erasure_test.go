package directory_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// filesContaining returns the files of a stopped or quiet node's data folder that contain a text, gzipped or not.
func filesContaining(t *testing.T, node *apptest.Node, text string) (names []string) {
	folder := os.DirFS(node.Config.Data)
	require.NoError(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		if unpacked, notPacked := gzip.NewReader(bytes.NewReader(content)); notPacked == nil {
			content, err = io.ReadAll(unpacked)
		}
		if bytes.Contains(content, []byte(text)) {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestAFinishedErasureLeavesNoData(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, neighbour := node.Shop().Unlimited(), node.Shop()
	callback := shop.Channel(gatewaytest.Start(t), object{"batch_size": 100})["callback_url"].(string)
	file := "phone,name,qq\n"
	for i := range 30 {
		file += fmt.Sprintf("139555500%02d,欧阳%d,%d\n", i, i, i)
	}
	file += "139 5555 0000,欧阳0,0,surplus\n13955550001/13800000000,欧阳1,1\n1395555002,欧阳2,2\n1395555003,欧阳3,3,surplus\n13700000000," + strings.Repeat("王五", 500) + ",1\n13955550030,欧阳30,欧阳没有QQ\n13955550031,欧阳31,欧阳也没有\n"
	imported := shop.Call("POST /imports?kind=customers&wait=true&keep_rows=true", []byte(file))
	rejects := "GET /imports/" + imported["id"].(string) + "/rejects"
	require.Contains(t, string(shop.Try(rejects, nil).Raw), "欧阳1")
	shop.Await(shop.Launch(nil), "finished")
	apptest.Exchange(t, "POST", callback, object{"replies": []object{
		{"from": "13955550020", "text": "退订"}, {"from": "13955550021", "text": "我是欧阳，怎么退款"},
	}})
	require.Len(t, shop.Items("/replies"), 2)
	require.NoError(t, node.Alerts.Round(t.Context()))
	draft := shop.Draft(nil)
	shop.Call("POST "+draft+"/statement", nil)
	apptest.Until(t, "the preflight shows their names", func() bool {
		preflight := shop.Try("GET "+draft+"/statement", nil)
		return preflight.Body["state"] == "done" && bytes.Contains(preflight.Raw, []byte("欧阳"))
	})
	link, erasures := shop.Call("GET /customers/export?link=true", nil)["url"].(string), neighbour.Call("GET /customers/export?link=true", nil)["url"].(string)
	_, err := node.Exports.Files.Put(t.Context(), path.Join("audiences", shop.ID.String(), ident.New().String()), strings.NewReader("欧阳, left by a crash"))
	require.NoError(t, err)

	var ids []string
	for _, customer := range shop.Items("/customers") {
		ids = append(ids, customer["id"].(string))
	}
	shop.EraseCustomers(ids...)

	served := string(shop.Try(rejects, nil).Raw)
	require.Contains(t, served, "王五", "the others' rows stay")
	require.EqualValues(t, imported["rejected"], strings.Count(served, "\n")-1)
	require.NotContains(t, served+string(shop.Try("GET /imports", nil).Raw), "欧阳")
	shop.Refused(http.StatusNotFound, "statement_not_found", "GET "+draft+"/statement", nil)
	require.Equal(t, http.StatusNotFound, apptest.Exchange(t, "GET", link, nil).Status)
	require.Equal(t, http.StatusOK, apptest.Exchange(t, "GET", erasures, nil).Status)
	require.Empty(t, filesContaining(t, node, "欧阳"))
	require.Empty(t, filesContaining(t, node, "139555500"))
	require.Equal(t, http.StatusOK, apptest.Exchange(t, "GET", shop.Call("GET /customers/export?link=true", nil)["url"].(string), nil).Status)
}

func TestAnExportThatAnErasureOvertakesIsNotKept(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	customer := shop.Create("/customers", object{"phone": "13955550000", "name": "欧阳"})
	_, err := node.Exports.Store(t.Context(), access.Grant{Merchant: shop.ID}, "customers.csv", func(out io.Writer) error {
		shop.EraseCustomers(customer)
		_, err := io.WriteString(out, "欧阳")
		return err
	})
	require.ErrorContains(t, err, "was erased")
	require.Empty(t, filesContaining(t, node, "欧阳"))
}

func TestAnErasureWaitsForAnEarlierUploadAndDeletesOneThatACrashLeft(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.S3 = "" // Files stay on disk, since the test changes a file's time.
	node := apptest.StartWith(t, config)
	shop := node.Shop()
	key := path.Join("imports", shop.ID.String(), "uploads", ident.New().String())
	_, err := node.Exports.Files.Put(t.Context(), key, strings.NewReader("13955550000,欧阳"))
	require.NoError(t, err)
	customer := shop.Create("/customers", object{"phone": "13955550000"})
	require.Equal(t, http.StatusAccepted, shop.Try("DELETE /customers/"+customer, nil).Status)
	require.NotEmpty(t, filesContaining(t, node, "欧阳"), "its job may be about to begin")

	require.NoError(t, os.Chtimes(filepath.Join(config.Data, "files", key), time.Time{}, time.Now().Add(-2*time.Minute)))
	shop.EraseCustomers(customer)
	require.Empty(t, filesContaining(t, node, "欧阳"))
}
