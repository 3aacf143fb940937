package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// AnswersTable is the name of a service's table of remembered answers.
type AnswersTable string

// Answers is the options that the user gave for one import that is done.
type Answers struct {
	Import   ident.ID
	Filename string
	// HeadersDigest identifies the file's headers, and Corrected is set if the file was corrected rejects.
	HeadersDigest string
	Corrected     bool
	Rejected      int
	// ByHeaders and ForRejects are JSON.
	ByHeaders, ForRejects string
}

func answerFields(a *Answers) []any {
	return []any{&a.Import, &a.Filename, &a.HeadersDigest, &a.Corrected, &a.Rejected, &a.ByHeaders, &a.ForRejects}
}

func (t AnswersTable) selectWhere() string {
	return "SELECT import_id, filename, headers, mended, rejected, said, own FROM " + string(t) + " WHERE merchant_id = ? AND kind = ? AND "
}

// Add stores an import's answers. It deletes the older answers for the same headers, except those of imports that rejected
// rows, because their corrected rejects may still be uploaded.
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
	return db.One(ctx, q, answerFields, t.selectWhere()+"import_id = ?", merchant, kind, id)
}

// Latest returns the answers of the last file with the given headers, ignoring corrected rejects.
func (t AnswersTable) Latest(ctx context.Context, q db.Querier, merchant ident.Merchant, kind, digest string) (Answers, error) {
	return db.One(ctx, q, answerFields, t.selectWhere()+"headers = ? AND NOT mended ORDER BY import_id DESC LIMIT 1", merchant, kind, digest)
}

// ListWithRejects returns the answers of the last imports that rejected rows, newest first.
func (t AnswersTable) ListWithRejects(ctx context.Context, q db.Querier, merchant ident.Merchant, kind string, limit int) ([]Answers, error) {
	return db.All(ctx, q, answerFields, t.selectWhere()+"rejected > 0 ORDER BY import_id DESC LIMIT ?", merchant, kind, limit)
}
