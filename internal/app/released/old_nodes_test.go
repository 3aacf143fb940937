package released_test

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A node opens only the databases of its roles, so each service must shut the first release out by itself.
func TestTheFirstReleaseCannotRunOnAnyServicesMigratedData(t *testing.T) {
	var first record
	require.NoError(t, json.Unmarshal(read(t, "testdata/1/record.json"), &first))
	header := regexp.MustCompile(`^-- Readable from version (\d+)\.`)
	known, needed := map[string]int{}, map[string]int{}
	for name := range migrations(t) {
		service, _, _ := strings.Cut(name, "/")
		if service == "infra" {
			continue
		}
		if _, released := first.Migrations[name]; released {
			known[service]++
		}
		version, err := strconv.Atoi(string(header.FindSubmatch(read(t, "../../service/"+name))[1]))
		require.NoError(t, err)
		needed[service] = max(needed[service], version)
	}
	require.Len(t, known, 6)
	for service := range known {
		require.Greater(t, needed[service], known[service], service)
	}
}
