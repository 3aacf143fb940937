package apptest

import (
	"net/http"
	"regexp"

	"github.com/stretchr/testify/require"
)

var metricsAddress = regexp.MustCompile(`"metrics are served","address":"([^"]+)"`)

// Metrics scrapes a node that has a MetricsListen.
func (n *Node) Metrics() string {
	n.t.Helper()
	Until(n.t, "metrics are served", func() bool { return metricsAddress.MatchString(n.Logged()) })
	starts := metricsAddress.FindAllStringSubmatch(n.Logged(), -1)
	answer := Exchange(n.t, http.MethodGet, "http://"+starts[len(starts)-1][1]+"/metrics", nil)
	require.Equal(n.t, http.StatusOK, answer.Status)
	return string(answer.Raw)
}
