//go:build cluster

package e2e

import (
	"crypto/rand"
	"encoding/hex"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

// splitInstallation is a process for each service, which knows only its own MySQL schema and the registry's.
type splitInstallation struct {
	t       *testing.T
	nodes   map[string]*server
	schemas map[string]string
	shared  []string
	// secret is its own, so that no node of another test can answer at the address of one that was killed.
	secret string
}

func newSplitInstallation(t *testing.T) *splitInstallation {
	f := &splitInstallation{t: t, nodes: map[string]*server{}, schemas: map[string]string{}, shared: []string{"HONGYAN_REGISTRY=" + dbtest.Empty(t).URL}}
	f.secret = hex.EncodeToString([]byte(rand.Text() + rand.Text())[:32])
	for _, service := range app.Services {
		f.schemas[service] = dbtest.Empty(t).URL
	}
	return f
}

// node configures a process for some roles.
func (f *splitInstallation) node(roles ...string) *server {
	s := serverOn(f.t, app.Config{Data: f.t.TempDir(), Listen: "127.0.0.1:0", SecretKey: f.secret})
	s.configuration = append(append(s.configuration, f.shared...), "HONGYAN_ROLES="+strings.Join(roles, ","))
	for _, role := range roles {
		s.configuration = append(s.configuration, "HONGYAN_DATABASE_"+strings.ToUpper(role)+"="+f.schemas[role])
	}
	return s
}

func (f *splitInstallation) start(services ...string) {
	var starting sync.WaitGroup
	for _, service := range services {
		node := f.node(service)
		f.nodes[service] = node
		starting.Go(func() { node.start("") })
	}
	starting.Wait()
}

// shop adds a merchant whose requests go to the node of a service.
func (f *splitInstallation) shop(t *testing.T, through string) *apptest.Shop {
	shop := f.nodes["customer"].shop()
	shop.T, shop.URL = t, f.nodes[through].url
	return shop
}

func (f *splitInstallation) admin(t *testing.T) *apptest.Shop {
	admin := f.nodes["customer"].admin()
	admin.T, admin.URL = t, f.nodes["ops"].url
	return admin
}

func (s *server) stop() {
	require.NoError(s.t, s.process.Process.Signal(syscall.SIGTERM))
	require.NoError(s.t, <-s.exited)
}
