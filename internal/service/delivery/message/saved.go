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
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const messagesPerFile = 20_000

func savedFolder(merchant ident.Merchant) string { return "logs/messages/" + merchant.String() }

// SaveNext saves one archived batch to the file store and removes it from the search index. If there is none, it drops
// the index's empty months. It must not run concurrently with itself or with EraseSaved.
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
	}
	if err != nil {
		return false, fmt.Errorf("find an archived batch in the index: %w", err)
	}
	if err := s.save(ctx, files, ident.Merchant(retired.Owner), retired.Group); err != nil {
		return false, fmt.Errorf("save batch %s: %w", retired.Group, err)
	}
	var ofBatch logindex.Query
	ofBatch.Is("batch", retired.Group.String())
	return true, index.Remove(ctx, retired.Key, ofBatch)
}

// save writes a batch's messages to files. It reads them from the archive, since the index holds no texts and may have
// been wiped.
func (s *Service) save(ctx context.Context, files blob.Store, merchant ident.Merchant, id ident.ID) error {
	if err := s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error { return store.MarkLogSaved(ctx, tx.SQL, merchant) }); err != nil {
		return err
	}
	batch, err := store.GetArchivedBatch(ctx, s.ledger.DB, merchant, id)
	if err != nil {
		return err
	}
	shown := viewOf(&batch)
	if batch.Kind == policy.TestBatch { // A test shows a customer's values under another number, where that customer's erasure would miss them.
		shown.wording = nil
	}
	for part, after := 1, store.LogStart; ; part++ {
		var found []store.LogEntry
		err := s.ledger.DB.Snapshot(ctx, func(q db.Querier) (err error) {
			found, err = store.ArchiveOfBatches(ctx, q, []store.Batch{batch}, Filter{}, after, messagesPerFile)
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

// EraseSaved removes from one merchant's saved log all the customers that it has erased, in one pass over the files.
func (s *Service) EraseSaved(ctx context.Context, files blob.Store) (more bool, err error) {
	erasures, err := store.SavedErasures(ctx, s.ledger.DB)
	if err != nil || len(erasures) == 0 {
		return false, err
	}
	merchant := erasures[0].Merchant
	digests := map[string]bool{}
	for _, e := range erasures {
		digests[e.Digest] = true
	}
	saved, err := files.List(ctx, savedFolder(merchant))
	if err != nil {
		return false, fmt.Errorf("list saved logs: %w", err)
	}
	for _, file := range saved {
		if err := s.eraseFromFile(ctx, files, file.Key, merchant, digests); err != nil {
			return false, fmt.Errorf("%s: %w", file.Key, err)
		}
	}
	return true, s.ledger.DB.Write(ctx, func(tx *db.Tx) error { return store.DeleteSavedErasures(ctx, tx, erasures) })
}

func (s *Service) eraseFromFile(ctx context.Context, files blob.Store, key string, merchant ident.Merchant, digests map[string]bool) error {
	messages, err := indexer.Load[Message](ctx, files, key)
	if err != nil {
		return err
	}
	changed := false
	for i, m := range messages {
		if digests[string(s.ledger.Digest(merchant, m.Phone))] {
			messages[i].Phone, messages[i].Text = "", ""
			changed = true
		}
	}
	if !changed {
		return nil
	}
	return indexer.Save(ctx, files, key, messages)
}
