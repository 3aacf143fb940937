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
	services = []string{"customer", "campaign", "delivery", "schedule", "receivable", "ops"}
	// What each layer may import, beside its own folder and the shared rules. Any other folder is a shared rule.
	mayImport = map[string][]string{
		"cli":      {"app", "client", "service"},
		"client":   {},
		"app":      {"api", "service", "provider", "infra"},
		"api":      {"service"},
		"service":  {"provider", "infra"},
		"provider": {"infra"},
		"infra":    {},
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

func layerOf(pkg string) (layer, folder string) {
	folder, _, _ = strings.Cut(pkg, "/")
	if slices.Contains(services, folder) {
		return "service", folder
	}
	if _, known := mayImport[folder]; known {
		return folder, folder
	}
	return "shared", folder
}

// forbidden says why a package may not import another, or returns "".
func forbidden(pkg, imported string) string {
	layer, folder := layerOf(pkg)
	target, ours := strings.CutPrefix(imported, module)
	if !ours {
		for library, home := range homes {
			if strings.HasPrefix(imported, library) && pkg != home {
				return "it belongs in " + home
			}
		}
		if layer == "shared" && (imported == "net" || imported == "net/http") {
			return "shared rules use no network"
		}
		return ""
	}
	switch targetLayer, targetFolder := layerOf(target); {
	case targetFolder == folder || targetLayer == "shared":
		return ""
	case path.Base(target) == "store":
		return "a store is its service's own"
	case !slices.Contains(mayImport[layer], targetLayer):
		return fmt.Sprintf("%s may not import %s", layer, targetLayer)
	}
	return ""
}

func TestEveryPackageKeepsToItsLayer(t *testing.T) {
	var faults []string
	files := 0
	require.NoError(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		pkg := filepath.ToSlash(filepath.Dir(name))
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.HasSuffix(pkg, "test") {
			return err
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
		"campaign":         module + "delivery/batch",
		"api":              module + "customer/store",
		"cli":              module + "infra/db",
		"infra/db":         module + "customer",
		"rule":             module + "infra/db",
		"sms":              "net/http",
		"delivery/store":   "modernc.org/sqlite",
		"provider/sandbox": module + "delivery/books",
	} {
		require.NotEmpty(t, forbidden(pkg, imported), "%s importing %s", pkg, imported)
	}
}
