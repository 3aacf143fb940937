package message

import (
	"context"
	"errors"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const messagesPerFile = 20_000

func savedFolder(merchant ident.Merchant) string { return "logs/messages/" + merchant.String() }

// SaveNext saves one archived batch to the file store and takes it out of the search index. With none left, it drops
// the months that are empty. It must not run beside itself or EraseSaved.
func (s *Service) SaveNext(ctx context.Context, files blob.Store) (more bool, err error) {
	index := s.ledger.Index
	if index == nil {
		return false, nil
	}
	oldest, err := store.OldestBatch(ctx, s.ledger.DB)
	if err != nil {
		return false, err
	}
	retired, err := index.Retired(ctx, 0)
	if errors.Is(err, db.ErrNoRows) {
		return false, index.DropMonths(ctx, oldest.Time().AddDate(0, 0, -1)) // A launch takes its ID before it makes its batch.
	} else if err != nil {
		return false, err
	}
	if err := s.save(ctx, files, ident.Merchant(retired.Owner), retired.Group); err != nil {
		return false, err
	}
	var itsDocuments logindex.Query
	itsDocuments.Is("batch", retired.Group.String())
	return true, index.Remove(ctx, retired.Key, itsDocuments)
}

// save reads the archive, since the index holds no texts and may have been wiped.
func (s *Service) save(ctx context.Context, files blob.Store, merchant ident.Merchant, id ident.ID) error {
	if err := s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error { return store.MarkLogSaved(ctx, tx.SQL, merchant) }); err != nil {
		return err
	}
	batch, err := store.GetArchivedBatch(ctx, s.ledger.DB, merchant, id)
	if err != nil {
		return err
	}
	shown := viewOf(&batch)
	if batch.Test { // It shows another customer's values, whose erasure would not find it.
		shown.wording = nil
	}
	for part, after := 1, store.LogStart; ; part++ {
		var found []store.LogEntry
		err := s.ledger.DB.Snapshot(ctx, func(q db.Querier) (err error) {
			found, err = store.ArchiveOfBatch(ctx, q, &batch, Filter{}, after, messagesPerFile)
			return err
		})
		if err != nil || len(found) == 0 {
			return err
		}
		key := fmt.Sprintf("%s/%s/%s-%04d%s", savedFolder(merchant), indexer.Month(id.Time()), id, part, indexer.Extension)
		if err := indexer.Save(ctx, files, key, xslices.Map(found, func(m store.LogEntry) Message { return shown.present(m.Message) })); err != nil {
			return err
		}
		after = found[len(found)-1].Position()
	}
}

// EraseSaved takes the customers that one merchant has erased out of its saved log, in one pass for all of them.
func (s *Service) EraseSaved(ctx context.Context, files blob.Store) (more bool, err error) {
	erasures, err := store.SavedErasures(ctx, s.ledger.DB)
	if err != nil || len(erasures) == 0 {
		return false, err
	}
	merchant, erased := erasures[0].Merchant, map[string]bool{}
	for _, e := range erasures {
		erased[e.Digest] = true
	}
	saved, err := files.List(ctx, savedFolder(merchant))
	if err != nil {
		return false, err
	}
	for _, file := range saved {
		messages, err := indexer.Load[Message](ctx, files, file.Key)
		changed := false
		for i, m := range messages {
			if erased[string(s.ledger.Digest(merchant, m.Phone))] {
				messages[i].Phone, messages[i].Text, changed = "", "", true
			}
		}
		if changed {
			err = indexer.Save(ctx, files, file.Key, messages)
		}
		if err != nil {
			return false, fmt.Errorf("%s: %w", file.Key, err)
		}
	}
	return true, s.ledger.DB.Write(ctx, func(tx *db.Tx) error { return store.DeleteSavedErasures(ctx, tx, erasures) })
}
