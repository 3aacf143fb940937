package app

import (
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
)

// A new table fails this test until its service says whether it can hold a customer's data, and what an erasure does to it.
func TestEveryServiceAccountsForEveryTableOnErasure(t *testing.T) {
	for _, d := range new(Node).definitions() {
		t.Run(d.Name(), func(t *testing.T) {
			layouts, err := d.Schema.Layouts(t.Context())
			require.NoError(t, err)
			tables := xslices.Map(layouts[layouts.Newest()], func(table db.Table) string { return table.Name })
			declared := slices.AppendSeq(slices.Clone(d.Erasure.OtherTables), maps.Keys(d.Erasure.CustomerTables))
			require.ElementsMatch(t, tables, declared, "list each table once, in the service's Erasure")

			for _, table := range layouts[layouts.Newest()] {
				for _, column := range []string{"phone", "recipient", "customer_id", "up_to"} {
					if slices.Contains(table.Columns, column) {
						require.NotEmpty(t, d.Erasure.CustomerTables[table.Name], "%s has the column %s", table.Name, column)
					}
				}
			}
			if len(d.Erasure.CustomerTables) > 0 && d.Name() != "customer" { // That service takes its steps as the coordinator.
				require.True(t, d.Erasure.Forget != nil || d.Erasure.Purge != nil, "no step erases its customer tables")
			}
		})
	}
}

func TestEveryServiceFolderHasADefinition(t *testing.T) {
	entries, err := os.ReadDir("../service")
	require.NoError(t, err)
	folders := slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !entry.IsDir() })
	require.ElementsMatch(t, xslices.Map(folders, os.DirEntry.Name), Services)
}

func TestNoTwoServicesDeclareTheSameJobKindOrWatch(t *testing.T) {
	kinds, watches := []string{backup.JobKind}, []string{}
	for _, d := range new(Node).definitions() {
		kinds = append(kinds, xslices.Map(d.JobKinds, func(kind job.Kind) string { return kind.Name })...)
		watches = slices.AppendSeq(watches, maps.Keys(d.Watches))
		watches = slices.AppendSeq(watches, maps.Keys(d.NodeWatches))
	}
	for _, names := range [][]string{kinds, watches} {
		slices.Sort(names)
		require.Equal(t, slices.Compact(slices.Clone(names)), names)
	}
}
