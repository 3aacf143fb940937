//go:build cluster

package cached_test

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// quietNodes returns three nodes that do no background work, so that every statement on the tap comes from a read.
func quietNodes(t *testing.T, config app.Config) (nodes []*app.Node, statements *tap) {
	statements = tapInto(t, &config.Database)
	for range 3 {
		node, err := app.Open(t.Context(), config, io.Discard)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, node.Close()) })
		nodes = append(nodes, node)
	}
	return nodes, statements
}

func concurrently(readers int, read func(reader int)) {
	var running sync.WaitGroup
	start := make(chan struct{})
	for reader := range readers {
		running.Go(func() {
			<-start
			read(reader)
		})
	}
	close(start)
	running.Wait()
}

// copiesIn lists the keys of the copies under a Redis URL's prefix.
func copiesIn(t *testing.T, rawURL string) []string {
	address, query, _ := strings.Cut(rawURL, "?")
	options, err := goredis.ParseURL(address)
	require.NoError(t, err)
	settings, err := url.ParseQuery(query)
	require.NoError(t, err)
	direct := goredis.NewClient(options)
	defer direct.Close()
	keys, err := direct.Keys(t.Context(), "*"+settings.Get("prefix")+"*copy:*").Result()
	require.NoError(t, err)
	return keys
}

func TestAThousandReadsOfAnExpiredKeyMakeOneQuery(t *testing.T) {
	server := apptest.StartWith(t, withRedis(t))
	shop := server.Shop()
	id := ident.Parse(shop.Template("notice", "hot"))
	require.NoError(t, server.Ops.Set(t.Context(), "cache_lifetime", "1s"))
	nodes, statements := quietNodes(t, server.Config)
	read := func(reader int) {
		found, err := nodes[reader%len(nodes)].Delivery.Templates.GetCached(t.Context(), shop.ID, id)
		assert.Equal(t, "hot", found.Body, err)
	}
	before := copiesIn(t, server.Config.Redis)
	concurrently(len(nodes), read)
	for _, node := range nodes {
		require.NoError(t, node.Ops.Set(t.Context(), "cache_lifetime", ""))
	}
	apptest.Until(t, "the copy has expired", func() bool { // The nodes' local copies expire no later than the shared one.
		return !slices.ContainsFunc(copiesIn(t, server.Config.Redis), func(key string) bool { return !slices.Contains(before, key) })
	})

	count := statements.during(func() { concurrently(1000, read) })
	require.Equal(t, 1, count("FROM templates"))
	connectionChecks := count("SELECT @@super_read_only") // Each connection asks at most once a second whether it is at the primary.
	require.Equal(t, 1, count("SELECT")-count("FROM delivery_counters")-count("FROM customer_counters")-connectionChecks)
	t.Logf("1 query for the row, and %d for the counter", count("FROM delivery_counters"))
}

func TestAHundredThousandAbsentPhonesMakeUnderAThousandQueries(t *testing.T) {
	server := apptest.StartWith(t, withRedis(t))
	shop := server.Shop()
	known := shop.AddCustomers(10_000)
	nodes, statements := quietNodes(t, server.Config)
	found := func(reader int, number string) int {
		listed, err := nodes[reader%len(nodes)].Customer.Lookup.Find(t.Context(), shop.ID, phone.Number(number))
		if err != nil {
			t.Error(err)
			return -1
		}
		return len(listed.Items)
	}
	count := statements.during(func() {
		concurrently(10, func(reader int) {
			for i := range 10_000 {
				assert.Zero(t, found(reader, fmt.Sprintf("+86138%d%07d", reader, i)))
			}
		})
	})
	t.Logf("%d statements: %d on customers, and %d for the counter", count(""), count("FROM customers "), count("FROM customer_versions"))
	require.Less(t, count(""), 1000)
	require.Positive(t, count("FROM customers "))
	for i := 0; i < len(known); i += 50 {
		require.Equal(t, 1, found(i, known[i]))
	}

	shop.Draft(nil)
	count = statements.during(func() {
		for i := range 1000 {
			_, err := nodes[i%len(nodes)].Campaign.GetCached(t.Context(), shop.ID, ident.New())
			require.ErrorContains(t, err, "no such campaign")
		}
	})
	require.Less(t, count("FROM campaigns "), 100)
}
