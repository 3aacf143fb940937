package apptest

import (
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
)

// Database opens a service's database beside the running node, until the test ends.
func (n *Node) Database(schema db.Schema) *db.DB {
	n.t.Helper()
	database, err := db.Open(n.t.Context(), n.Config.Source(schema.Service), schema)
	require.NoError(n.t, err)
	n.t.Cleanup(func() { require.NoError(n.t, database.Close()) })
	return database
}

// Exec runs a statement directly on a service's database.
func (n *Node) Exec(schema db.Schema, statement string, args ...any) {
	n.t.Helper()
	_, err := n.Database(schema).Exec(n.t.Context(), statement, args...)
	require.NoError(n.t, err)
}

// CountDeliveryRows counts the rows in one of the delivery service's tables.
func (n *Node) CountDeliveryRows(table string) int {
	n.t.Helper()
	rows, err := db.Get[int](n.t.Context(), n.Database(delivery.Schema), "SELECT COUNT(*) FROM "+table)
	require.NoError(n.t, err)
	return rows
}

// MakeScheduledCampaignsDue has the node launch every scheduled campaign without waiting for its send time.
func (n *Node) MakeScheduledCampaignsDue() {
	n.t.Helper()
	n.Exec(campaign.Schema, "UPDATE campaigns SET due_at = 1 WHERE state = 'scheduled'")
}

// ArchiveCutoff returns a time that is late enough for everything sent so far to count as old.
func (n *Node) ArchiveCutoff() time.Time { return n.Config.Clock().Add(2 * time.Hour) }

// ArchivePage moves one page of finished batches to the archive, and returns the cursor of the next page.
func (n *Node) ArchivePage(after ident.ID) (next ident.ID, more bool) {
	n.t.Helper()
	next, more, err := n.Delivery.Archive.Move(n.t.Context(), after, n.ArchiveCutoff())
	require.NoError(n.t, err)
	return next, more
}

// ArchiveMessages moves every finished batch to the archive.
func (n *Node) ArchiveMessages() {
	n.t.Helper()
	for after, more := ident.ID(0), true; more; {
		after, more = n.ArchivePage(after)
	}
}
