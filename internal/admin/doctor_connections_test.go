package admin

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

func TestThreeNodesFitMySQLsDefaultAndFourDoNot(t *testing.T) {
	finding := func(limit, nodes int) Finding {
		return connectionsFinding("database", "max_connections", limit, db.DefaultConnections, nodes)
	}
	require.Equal(t, OK, finding(151, 3).Status)
	require.Contains(t, finding(151, 1).Text, "3 node(s) fit")
	require.Equal(t, Warning, finding(151, 4).Status)
	require.Contains(t, finding(151, 4).Advice, "at least 175, or --mysql-connections to 34")
	require.NotContains(t, finding(20, 1).Advice, "--mysql-connections", "no budget is that small")
}
