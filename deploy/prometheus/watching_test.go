//go:build deploy

// Package prometheus has no code. Its tests check the alert rules and the dashboard, and need promtool on the PATH.
package prometheus

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/knadh/koanf/parsers/yaml"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/otlp/otlptest"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

var (
	// A selector is a metric's name with its matchers. Each name has a prefix, which no function of PromQL has.
	selector = regexp.MustCompile(`\b((?:hongyan|process|go)_\w+)(?:\{([^}]*)\})?`)
	matcher  = regexp.MustCompile(`(\w+)=(~?)"([^"]*)"`)
	grouping = regexp.MustCompile(`\bby \(([^)]*)\)`)
)

func promtool(t *testing.T, input []byte, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "promtool", args...)
	command.Stdin = bytes.NewReader(input)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// valuesOf returns the texts under a key, anywhere in a YAML or JSON file.
func valuesOf(t *testing.T, file, key string) (values []string) {
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	document, err := yaml.Parser().Unmarshal(content)
	require.NoError(t, err)
	var walk func(any)
	walk = func(node any) {
		switch node := node.(type) {
		case []any:
			for _, child := range node {
				walk(child)
			}
		case map[string]any:
			if text, ok := node[key].(string); ok {
				values = append(values, text)
			}
			walk(slices.Collect(maps.Values(node)))
		}
	}
	walk(document)
	require.NotEmpty(t, values)
	return values
}

func dashboardQueries(t *testing.T) []string {
	queries := valuesOf(t, "../grafana/hongyan.json", "expr")
	for i, query := range queries {
		queries[i] = strings.ReplaceAll(query, "$__rate_interval", "1m")
	}
	return queries
}

func TestPromtoolPassesTheConfigurationAndTheRules(t *testing.T) {
	promtool(t, nil, "check", "config", "prometheus.yml")
	promtool(t, nil, "check", "rules", "--lint-fatal", "alerts.yml")
	promtool(t, nil, "test", "rules", "alerts_test.yml")
	require.Subset(t, valuesOf(t, "alerts_test.yml", "alertname"), valuesOf(t, "alerts.yml", "alert"), "every rule has a test")
}

func TestPromtoolParsesTheDashboardsQueries(t *testing.T) {
	var rules []apptest.Object
	for i, query := range dashboardQueries(t) {
		rules = append(rules, apptest.Object{"record": fmt.Sprint("query", i), "expr": query})
	}
	content, err := json.Marshal(apptest.Object{"groups": []apptest.Object{{"name": "dashboard", "rules": rules}}})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "rules.yml")
	require.NoError(t, os.WriteFile(file, content, 0o600))
	promtool(t, nil, "check", "rules", file)
}

func TestANodeServesEverySeriesThatTheRulesAndTheDashboardName(t *testing.T) {
	config := apptest.Config(t)
	config.MetricsListen, config.OTLP = "127.0.0.1:0", otlptest.Start(t).URL
	node := apptest.StartWith(t, config)
	shop, admin := node.Shop().Unlimited(), node.Admin()
	shop.Channel(gatewaytest.Start(t), nil)
	shop.Create("/messages", apptest.Object{"phone": "13800138000", "template_id": shop.Template("notice", "您好")})
	admin.Call("POST /admin/jobs/"+admin.Items("/admin/jobs?kind=runs.prune")[0]["id"].(string)+"/run", nil)
	var served string
	apptest.Until(t, "a message and a run are counted", func() bool {
		served = node.Metrics()
		return strings.Contains(served, `hongyan_messages_total{kind="http",outcome="accepted"}`) &&
			strings.Contains(served, "hongyan_job_run_duration_seconds_count") && strings.Contains(served, `route="POST /api/v1/messages"`)
	})

	for _, query := range append(valuesOf(t, "alerts.yml", "expr"), dashboardQueries(t)...) {
		require.Empty(t, unserved(query, served), query)
	}
	for _, wrong := range []string{`hongyan_node`, `hongyan_nodes{role="nobody"}`, `hongyan_nodes{lane=~".+"}`, `max by (lane) (hongyan_nodes)`} {
		require.NotEmpty(t, unserved(wrong, served), wrong)
	}
	ours := regexp.MustCompile(`(?m)^(# \w+ )?hongyan_.*\n`).FindAllString(served, -1)
	promtool(t, []byte(strings.Join(ours, "")), "check", "metrics")

	manual, err := os.ReadFile("../../docs/running/monitoring.md")
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`(?m)^# TYPE (hongyan_\w+)`).FindAllStringSubmatch(served, -1) {
		require.Contains(t, string(manual), "`"+name[1]+"`")
	}
}

// unserved returns the selectors of a query for which no series has the name, every label, and the values asked for exactly.
func unserved(query, served string) (missing []string) {
	var groupedBy []string
	for _, group := range grouping.FindAllStringSubmatch(query, -1) {
		groupedBy = append(groupedBy, strings.Split(group[1], ", ")...)
	}
	for _, found := range selector.FindAllStringSubmatch(query, -1) {
		wanted := map[string]string{}
		for _, label := range groupedBy {
			wanted[label] = ""
		}
		for _, m := range matcher.FindAllStringSubmatch(found[2], -1) {
			if wanted[m[1]] = ""; m[2] == "" {
				wanted[m[1]] = m[3] + `"`
			}
		}
		delete(wanted, "job") // Prometheus adds these two.
		delete(wanted, "instance")
		if !slices.ContainsFunc(strings.Split(served, "\n"), func(series string) bool {
			has := strings.HasPrefix(series, found[1]+"{") || strings.HasPrefix(series, found[1]+" ")
			for label, value := range wanted {
				has = has && strings.Contains(series, label+`="`+value)
			}
			return has
		}) {
			missing = append(missing, found[0])
		}
	}
	return missing
}
