package app_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
)

func loadConfig(t *testing.T, yaml string, args ...string) (app.Config, error) {
	path := filepath.Join(t.TempDir(), "hongyan.yaml")
	require.NoError(t, os.WriteFile(path, []byte(yaml), 0o600))
	t.Setenv("HONGYAN_CONFIG", path)
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	app.AddFlags(flags)
	require.NoError(t, flags.Parse(args))
	return app.LoadConfig(flags)
}

func TestAFlagBeatsAVariableWhichBeatsTheFile(t *testing.T) {
	t.Setenv("HONGYAN_DATA", "from-variable")
	t.Setenv("HONGYAN_DATABASE_DELIVERY", "mysql://variable/ledger")
	t.Setenv("HONGYAN_DATABASE", "")
	t.Setenv("HONGYAN_LISTEN", "")
	config, err := loadConfig(t, `
data: from-file
listen:
database: mysql://file/all
database-delivery: mysql://file/ledger
allow_private_targets: true
mysql-connections: 60
public-url: https://sms.example.com/
`, "--data", "from-flag")
	require.NoError(t, err)
	require.Equal(t, "from-flag", config.Data)
	require.Equal(t, "127.0.0.1:8686", config.Listen)
	require.Equal(t, "mysql://variable/ledger", config.Source("delivery").URL)
	require.Equal(t, "mysql://file/all", config.Source("customer").URL)
	require.Equal(t, "https://sms.example.com", config.PublicURL)
	require.True(t, config.AllowPrivateTargets)
	require.Equal(t, 60, config.ConnectionBudget())
}

func TestBadConfigurationNamesTheSetting(t *testing.T) {
	for yaml, why := range map[string]string{
		"lisen: x":                               `"lisen" is not a setting; there are advertise, allow-private-targets`,
		"allowed-networks: 10.1.2.3":             `allowed-networks: "10.1.2.3" is not a network`,
		"outbound-proxy: proxy.corp:3128":        "outbound-proxy: give it as http://host:port",
		"allow-private-targets: perhaps":         `allow-private-targets: "perhaps" is neither true nor false`,
		"secret-key: " + strings.Repeat("1", 64): "secret-key must be text",
		"public-url: sms.example.com":            "is not an http or https URL",
		`listen: ""`:                             "cannot be empty",
		"mysql-connections: 15":                  `"15" is not a number of at least 16`,
		"data: [":                                "hongyan.yaml",
	} {
		_, err := loadConfig(t, yaml)
		require.ErrorContains(t, err, why)
	}
}

func TestABadDatabaseURLNeverShowsItsPassword(t *testing.T) {
	_, err := app.Open(t.Context(), app.Config{Data: t.TempDir(), Database: "mysql://root:hunter2@/no-host", SecretKey: strings.Repeat("ab", 32)}, io.Discard)
	require.ErrorContains(t, err, "the URL must look like")
	require.NotContains(t, err.Error(), "hunter2")
}
