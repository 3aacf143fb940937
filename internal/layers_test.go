// Package internal has no code. Its test holds every package to the layers in docs/architecture.md.
package internal

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/hongyan-sms/hongyan/internal/"

var (
	// The folders of internal/, and what each may import beside itself. No other folder is allowed.
	mayImport = map[string][]string{
		"cli":      {"admin", "app", "service", "contract", "domain", "lib"},
		"admin":    {"app", "service", "infra", "contract", "domain", "lib"},
		"app":      {"api", "service", "provider", "infra", "contract", "domain", "lib"},
		"api":      {"service", "contract", "domain", "lib"},
		"service":  {"provider", "infra", "contract", "domain", "lib"},
		"provider": {"infra", "domain", "lib"},
		"infra":    {"contract", "domain", "lib"},
		"contract": {"domain", "lib"},
		"domain":   {"lib"},
		"lib":      {},
		"testkit":  {},
	}
	services = []string{"customer", "campaign", "delivery", "schedule", "receivable", "ops"}
	offline  = []string{"contract", "domain", "lib"}
	// The packages under api/, and what each may import of api/ and service/. An entry that ends in /... includes the
	// packages below it. Any other entry is one package, which is imported for its value types or because every node has it.
	apiMayImport = map[string][]string{
		"rest":          {"service/customer/account", "service/customer/audit", "service/customer/merchant", "service/ops/export", "service/ops/flow"},
		"inuse":         {"service/campaign"},
		"customerapi":   {"api/rest", "api/inuse", "service/customer/...", "service/campaign", "service/ops/flow"},
		"campaignapi":   {"api/rest", "service/campaign/...", "service/ops/flow"},
		"deliveryapi":   {"api/rest", "api/inuse", "service/delivery/...", "service/campaign", "service/customer/merchant"},
		"scheduleapi":   {"api/rest", "service/schedule/..."},
		"receivableapi": {"api/rest", "service/receivable/..."},
		"opsapi":        {"api/rest", "service/ops/..."},
		"importapi":     {"api/rest", "service/customer/...", "service/receivable/..."},
	}
	// The one package in which each client library appears.
	homes = map[string]string{
		"database/sql": "infra/db", "modernc.org/sqlite": "infra/db", "github.com/go-sql-driver/mysql": "infra/db",
		"github.com/pressly/goose": "infra/db", "github.com/danielgtaylor/huma": "api",
		"github.com/redis/go-redis": "infra/redis", "github.com/go-redsync/redsync": "infra/redis", "github.com/rabbitmq/amqp091-go": "infra/rabbit",
		"github.com/minio/minio-go": "infra/s3", "github.com/prometheus/": "infra/metrics", "connectrpc.com/connect": "infra/rpc",
		"go.opentelemetry.io/otel/sdk": "infra/otlp", "go.opentelemetry.io/otel/exporters": "infra/otlp",
	}
	sqlText = regexp.MustCompile("^[\"`]\\s*(SELECT|INSERT INTO|REPLACE INTO|UPDATE|DELETE FROM) ")
)

// split returns a package's layer, and its folder in that layer.
func split(pkg string) (layer, folder string) {
	layer, rest, _ := strings.Cut(pkg, "/")
	folder, _, _ = strings.Cut(rest, "/")
	return layer, folder
}

// misplaced says why a package may not lie where it does, or returns "".
func misplaced(pkg string) string {
	layer, folder := split(pkg)
	if _, known := mayImport[layer]; !known && pkg != "." {
		return "it is in none of the layers"
	}
	if layer == "service" && folder != "" && !slices.Contains(services, folder) {
		return "it is in none of the services"
	}
	if _, known := apiMayImport[folder]; layer == "api" && folder != "" && !known {
		return "it is not one of the API's packages"
	}
	return ""
}

// forbidden says why a package may not import another, or returns "".
func forbidden(pkg, imported string) string {
	target, ours := strings.CutPrefix(imported, module)
	if !ours {
		return forbiddenLibrary(pkg, imported)
	}
	layer, folder := split(pkg)
	targetLayer, targetFolder := split(target)
	switch {
	case strings.HasSuffix(target, "test"):
		return "only tests may import a test kit"
	case layer == targetLayer && folder == targetFolder:
		return ""
	case path.Base(target) == "store":
		return "a store is its service's own"
	case layer == "api" && folder != "" && (targetLayer == "api" || targetLayer == "service"):
		return forbiddenInAPI(folder, target)
	case layer != "api" && targetLayer == "api" && targetFolder != "":
		return "the API is used through its root package"
	case layer == "service" && targetLayer == "service" && targetFolder != "":
		return "services never import one another"
	case layer == "lib" && folder == "sheet" && targetLayer == "domain": // It reads cells as dates and phone numbers.
		return ""
	case layer != targetLayer && !slices.Contains(mayImport[layer], targetLayer):
		return fmt.Sprintf("%s may not import %s", layer, targetLayer)
	}
	return ""
}

func forbiddenInAPI(folder, target string) string {
	for _, allowed := range apiMayImport[folder] {
		root, isTree := strings.CutSuffix(allowed, "/...")
		if target == root || isTree && strings.HasPrefix(target, root+"/") {
			return ""
		}
	}
	return "a package of the API imports only its own service and what apiMayImport lists"
}

func forbiddenLibrary(pkg, library string) string {
	for prefix, home := range homes {
		if strings.HasPrefix(library, prefix) && !strings.HasPrefix(pkg+"/", home+"/") {
			return "it belongs in " + home
		}
	}
	if layer, _ := split(pkg); slices.Contains(offline, layer) && (library == "net" || library == "net/http") {
		return layer + " uses no network"
	}
	return ""
}

func TestEveryPackageKeepsToItsLayer(t *testing.T) {
	var faults []string
	files := 0
	require.NoError(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		pkg := filepath.ToSlash(filepath.Dir(name))
		if err != nil || !strings.HasSuffix(name, ".go") {
			return err
		}
		if why := misplaced(pkg); why != "" {
			faults = append(faults, name+": "+why)
		}
		if strings.HasSuffix(name, "_test.go") || strings.HasSuffix(pkg, "test") {
			return nil
		}
		files++
		source, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			return err
		}
		for _, spec := range source.Imports {
			if why := forbidden(pkg, strings.Trim(spec.Path.Value, `"`)); why != "" {
				faults = append(faults, fmt.Sprintf("%s imports %s: %s", name, spec.Path.Value, why))
			}
		}
		for node := range ast.Preorder(source) {
			literal, ok := node.(*ast.BasicLit)
			if ok && sqlText.MatchString(literal.Value) && path.Base(pkg) != "store" && pkg != "infra/db" {
				faults = append(faults, name+" holds SQL outside a store")
			}
		}
		return nil
	}))
	require.Empty(t, faults)
	require.NotZero(t, files)
}

func TestTheCheckRefusesWhatItShould(t *testing.T) {
	for pkg, imported := range map[string]string{
		"service/campaign":       module + "service/delivery/batch",
		"service/customer":       module + "testkit/dbtest",
		"service/delivery/store": "modernc.org/sqlite",
		"api":                    module + "service/customer/store",
		"api/campaignapi":        module + "api/deliveryapi",
		"api/customerapi":        module + "service/delivery/message",
		"api/deliveryapi":        module + "service/customer/directory",
		"api/opsapi":             module + "api",
		"api/rest":               module + "service/customer",
		"api/scheduleapi":        module + "service/schedule/store",
		"app/config":             module + "api/rest",
		"app":                    module + "admin",
		"cli":                    module + "infra/db",
		"infra/db":               module + "service/customer",
		"infra/queue":            module + "provider",
		"contract/job":           module + "infra/queue",
		"domain/rule":            module + "infra/db",
		"domain/money":           module + "contract/messaging",
		"domain/sms":             "net/http",
		"lib/page":               module + "domain/phone",
		"provider/sandbox":       module + "service/delivery/ledger",
	} {
		require.NotEmpty(t, forbidden(pkg, imported), "%s importing %s", pkg, imported)
	}
	for _, pkg := range []string{"util", "api/billingapi", "service/billing"} {
		require.NotEmpty(t, misplaced(pkg), pkg)
	}
}
