//go:build cluster

package compose

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestWhatTheContainersWouldRun(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "hongyan")
	build := exec.Command("go", "build", "-trimpath", "-o", binary, "../../cmd/hongyan")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	printed, err := build.CombinedOutput()
	require.NoError(t, err, "%s", printed)

	t.Run("single", func(t *testing.T) {
		h := newHost(t, binary)
		h.project = single(t)
		server := h.entry("hongyan")
		h.awaitHealthy("hongyan", h.start(server))
		require.FileExists(t, filepath.Join(server.Dir, instructions(t, "VOLUME")[0], "delivery.db"))
	})
	for environment := range environments { // In turn, since their schemas have the same names.
		t.Run(environment, func(t *testing.T) { runCluster(t, newHost(t, binary), environment) })
	}
}

func runCluster(t *testing.T, h *host, environment string) {
	site := "http://" + h.address("balancer") + ":8686"
	password := func(server string) string {
		given, _ := backEnd(t, server).User.Password()
		return given
	}
	h.project = config(t, []string{
		"PUBLIC_URL=" + site, "REDIS_PASSWORD=" + password("redis:6379"), "MINIO_PASSWORD=" + password("minio:9000"),
		"RABBITMQ_USER=" + backEnd(t, "rabbitmq:5672").User.Username(), "RABBITMQ_PASSWORD=" + password("rabbitmq:5672"),
	}, "--env-file", makeEnv(t, environment), "--profile", "admin")
	h.makeSchemas()

	nodes := map[string]process{}
	for name, s := range h.project.Services {
		if s.isHongyan() && len(s.Profiles) == 0 {
			nodes[name] = h.start(h.entry(name))
		}
	}
	for name, node := range nodes {
		h.awaitHealthy(name, node)
	}
	balancer := h.startBalancer()
	h.await(balancer, "the balancer is healthy, and has a node", func() bool {
		check := h.project.Services["balancer"].Healthcheck.Test
		return answers(strings.Replace(check[len(check)-1], "127.0.0.1", h.address("balancer"), 1)) && answers(site+"/readyz")
	})

	var merchant struct {
		Key string `json:"api_key"`
	}
	printed, err := h.entry("admin", "merchant", "add", "--name", "shop").Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(printed, &merchant))
	shop := (&apptest.Shop{T: t, URL: site, Key: merchant.Key}).Unlimited()
	shop.AddCustomers(20)
	channel := shop.Create("/channels", apptest.Object{"name": "rehearsal", "kind": "sandbox", "config": apptest.Object{}})
	shop.Await(shop.Launch(apptest.Object{"channel_ids": []string{channel}}), "finished")
	require.Contains(t, h.run("admin"), "messages: 20", "the doctor")
	if environment != "prod" {
		return
	}

	require.NotContains(t, h.run("ops", "doctor"), "database-delivery")
	require.True(t, answers("http://"+h.address("delivery")+":9464/metrics"))
	backup := filepath.Join(t.TempDir(), "backup.zip")
	h.run("admin", "backup", backup)
	require.FileExists(t, backup)

	require.NoError(t, nodes["customer"].Process.Signal(syscall.SIGTERM))
	apptest.Until(t, "one node has stopped, and no request has failed", func() bool {
		shop.Call("GET /merchant", nil)
		return nodes["customer"].hasEnded()
	})
	require.True(t, nodes["customer"].ProcessState.Success())

	for _, node := range nodes {
		_ = node.Process.Kill()
		<-node.ended
	}
	require.False(t, answers(site+"/api/v1/customers?phone=13800138000"))
	h.await(balancer, "the balancer logs the failure", func() bool { return strings.Contains(readFile(t, balancer.logFile), "http.log.error") })
	require.NotContains(t, readFile(t, balancer.logFile), "13800138000")
}

func answers(url string) bool {
	response, err := http.Get(url)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

// makeSchemas runs the script that MySQL's image would, and then its health check.
func (h *host) makeSchemas() {
	server := backEnd(h.t, "mysql:3306")
	root, _ := server.User.Password()
	env := append(h.environment("mysql"), "MYSQL_ROOT_PASSWORD="+root, "MYSQL_HOST="+server.Hostname(), "MYSQL_TCP_PORT="+server.Port(),
		"PATH="+filepath.Dir(tool(h.t, "mysql"))+":"+os.Getenv("PATH"))
	shell := func(line string) error {
		_, err := output(env, "/bin/sh", "-c", line)
		return err
	}
	h.t.Cleanup(func() {
		require.NoError(h.t, shell(`for name in registry `+strings.Join(roles, " ")+`; do
			echo "DROP DATABASE IF EXISTS hongyan_$name; DROP USER IF EXISTS hongyan_$name;"
		done | MYSQL_PWD=$MYSQL_ROOT_PASSWORD mysql --user=root`))
	})
	healthCheck := strings.ReplaceAll(h.project.Services["mysql"].Healthcheck.Test[1], "$$", "$")
	require.ErrorContains(h.t, shell("REGISTRY_DB_PASSWORD=p@ss ./schemas.sh"), "REGISTRY_DB_PASSWORD must be")
	require.Error(h.t, shell(healthCheck))
	require.NoError(h.t, shell("./schemas.sh"))
	require.NoError(h.t, shell(healthCheck))
	require.ErrorContains(h.t, shell("MYSQL_PWD=$OPS_DB_PASSWORD mysql --user=hongyan_ops --execute='USE hongyan_delivery'"),
		"to database 'hongyan_delivery'")
}

func (h *host) startBalancer() process {
	home := h.t.TempDir()
	onLoopback := strings.Replace(readFile(h.t, "Caddyfile"), "{\n", "{\n\tdefault_bind "+h.address("balancer")+"\n", 1)
	require.NoError(h.t, os.WriteFile(filepath.Join(home, "Caddyfile"), []byte(onLoopback), 0o600))
	caddy := exec.Command(tool(h.t, "caddy"), "run", "--config", "Caddyfile")
	caddy.Env, caddy.Dir = append(h.environment("balancer"), "HOME="+home), home
	return h.start(caddy)
}
