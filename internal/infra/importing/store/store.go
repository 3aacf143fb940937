// Package store reads and writes a table of what people said of their imports, which each service creates in its own
// migrations.
package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// AnswersTable is the name of such a table.
type AnswersTable string

// Answers is what was said of one import that is done.
type Answers struct {
	Import   ident.ID
	Filename string
	// HeadersDigest is a digest of the file's headers, and Mended is set if it was a file of mended rejects.
	HeadersDigest string
	Corrected     bool
	Rejected      int
	// ByHeaders and Own are JSON.
	ByHeaders, ForRejects string
}

func answerFields(a *Answers) []any {
	return []any{&a.Import, &a.Filename, &a.HeadersDigest, &a.Corrected, &a.Rejected, &a.ByHeaders, &a.ForRejects}
}

func (t AnswersTable) selection() string {
	return "SELECT import_id, filename, headers, mended, rejected, said, own FROM " + string(t) + " WHERE merchant_id = ? AND kind = ? AND "
}

// Add stores an import's answers, and drops those that they replace unless some rejects may yet come back for them.
func (t AnswersTable) Add(ctx context.Context, tx *db.Tx, merchant ident.Merchant, kind string, a Answers) error {
	if !a.Corrected {
		_, err := tx.Exec(ctx, "DELETE FROM "+string(t)+" WHERE merchant_id = ? AND kind = ? AND headers = ? AND rejected = 0", merchant, kind, a.HeadersDigest)
		if err != nil {
			return err
		}
	}
	columns := []string{"merchant_id", "kind", "import_id", "filename", "headers", "mended", "rejected", "said", "own"}
	return tx.Insert(ctx, db.Insert{Table: string(t), Columns: columns}, merchant, kind, a.Import, a.Filename, a.HeadersDigest, a.Corrected, a.Rejected, a.ByHeaders, a.ForRejects)
}

// Get returns the answers of one import.
func (t AnswersTable) Get(ctx context.Context, q db.Querier, merchant ident.Merchant, kind string, id ident.ID) (Answers, error) {
	return db.One(ctx, q, answerFields, t.selection()+"import_id = ?", merchant, kind, id)
}

// Latest returns the answers of the last file with some headers.
func (t AnswersTable) Latest(ctx context.Context, q db.Querier, merchant ident.Merchant, kind, headers string) (Answers, error) {
	return db.One(ctx, q, answerFields, t.selection()+"headers = ? AND NOT mended ORDER BY import_id DESC LIMIT 1", merchant, kind, headers)
}

// ListWithRejects returns the answers of the last imports that rejected rows, newest first.
func (t AnswersTable) ListWithRejects(ctx context.Context, q db.Querier, merchant ident.Merchant, kind string, limit int) ([]Answers, error) {
	return db.All(ctx, q, answerFields, t.selection()+"rejected > 0 ORDER BY import_id DESC LIMIT ?", merchant, kind, limit)
}
