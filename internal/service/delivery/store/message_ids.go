package store

import (
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
)

// maxIDsPerTable stays below SQLite's limit of 500 parts in one query.
const maxIDsPerTable = 256

// forMessageIDs splits the IDs of any batches' messages into tables "ids" with the columns batch_id and seq, and calls
// each with every table and its arguments. Both databases join such a table by key, which is not so for a list of pairs.
func forMessageIDs(ids []messaging.MessageID, each func(idsTable string, args []any) error) error {
	for chunk := range slices.Chunk(ids, maxIDsPerTable) {
		args := make([]any, 0, 2*len(chunk))
		for _, id := range chunk {
			args = append(args, id.Batch, id.Seq)
		}
		table := "(SELECT ? AS batch_id, ? AS seq" + strings.Repeat(" UNION ALL SELECT ?, ?", len(chunk)-1) + ") ids"
		if err := each(table, args); err != nil {
			return err
		}
	}
	return nil
}
