package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// create reports whether the server lived to answer.
func create(shop *apptest.Shop, path, body string) bool {
	request, err := http.NewRequest(http.MethodPost, shop.URL+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		return false
	}
	request.Header.Set("Authorization", "Bearer "+shop.Key)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusCreated
}

func TestAKillBetweenAChangeAndItsAnswerLeavesItsEntry(t *testing.T) {
	s := newServer(t)
	s.start("")
	shop := s.shop()
	s.kill()
	s.start("audit.confirming")
	require.False(t, create(shop, "/staff", `{"code": "w", "name": "王芳"}`))
	require.EqualError(t, <-s.exited, "signal: killed")

	s.start("")
	require.Len(t, shop.Items("/staff"), 1)
	require.Subset(t, shop.Items("/audit")[0], object{
		"action": "add-staff-member", "target_name": "王芳", "details": []any{"code", "name", "outcome=unconfirmed"},
	})
}

func TestKillsDuringWritesLeaveNoChangeUnaudited(t *testing.T) {
	const kills, writersEach = 4, 3
	s := newServer(t)
	s.start("")
	shop := s.shop()
	bodies := map[string]string{ // Each is in another database.
		"/segments":  `{"name": "%s", "rule": "true"}`,
		"/templates": `{"name": "%s", "kind": "notice", "signature": "鸿雁商城", "body": "hello"}`,
		"/debtors":   `{"name": "%s"}`,
	}
	var asked, answered atomic.Int64
	for kill := range int64(kills) {
		var writers sync.WaitGroup
		for path, body := range bodies {
			for range writersEach {
				writers.Go(func() {
					for create(shop, path, fmt.Sprintf(body, fmt.Sprint("n", asked.Add(1)))) {
						answered.Add(1)
					}
				})
			}
		}
		apptest.Until(t, "writes are under way", func() bool { return answered.Load() > 50*(kill+1) })
		s.kill()
		writers.Wait()
		s.start("")
	}

	confirmed := map[any]bool{}
	for _, entry := range shop.Items("/audit") {
		if entry["target_name"] != "" {
			confirmed[entry["target_name"]] = !strings.Contains(fmt.Sprint(entry["details"]), "unconfirmed")
		}
	}
	for path := range bodies {
		made := shop.Items(path)
		require.NotEmpty(t, made)
		for _, thing := range made {
			require.Contains(t, confirmed, thing["name"], "%s has a change with no entry", path)
			delete(confirmed, thing["name"])
		}
	}
	for name, claimed := range confirmed {
		require.False(t, claimed, "%s is confirmed, and was not made", name)
	}
}
