package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Version is one wording of a template.
type Version struct {
	ID        ident.ID
	Template  ident.ID
	Number    int64
	Kind      sms.Kind
	Signature string
	Body      string
	Verbatim  bool
	FiledFor  sms.Reach
	CreatedAt time.Time
}

// Wording returns the version's text and signature.
func (v Version) Wording() sms.Wording {
	return sms.Wording{Kind: v.Kind, Signature: v.Signature, Body: v.Body, Verbatim: v.Verbatim, FiledFor: v.FiledFor}
}

// Parse returns the wording, ready to render.
func (v Version) Parse() (*sms.Template, error) { return v.Wording().Parse() }

// Template is a name, and the version in use.
type Template struct {
	Name    string
	Current Version
	// RevisedBy is the person who made the current version, or 0 for the first.
	RevisedBy ident.ID
	// ValiditySeconds is how long a message is worth sending, or 0 for no limit.
	ValiditySeconds int64
}

const (
	versionColumns = "v.id, v.template_id, v.number, v.kind, v.signature, v.body, v.verbatim, v.filed_for, v.created_at"
	selectTemplate = "SELECT t.name, t.revised_by, t.validity, " + versionColumns +
		" FROM templates t JOIN template_versions v ON v.id = t.version_id WHERE t.merchant_id = ? "
)

func versionFields(v *Version) []any {
	return []any{&v.ID, &v.Template, &v.Number, &v.Kind, &v.Signature, &v.Body, &v.Verbatim, &v.FiledFor, db.Time(&v.CreatedAt)}
}

func templateFields(t *Template) []any {
	return append([]any{&t.Name, &t.RevisedBy, &t.ValiditySeconds}, versionFields(&t.Current)...)
}

// TemplateChanges returns the counter that is raised by each change to a merchant's templates.
func TemplateChanges(merchant ident.Merchant) db.Counter {
	return db.Counter{Service: Schema.Service, Name: "templates:" + merchant.String()}
}

// SaveTemplate stores a template, and its current version if that is new.
func SaveTemplate(ctx context.Context, tx *db.Tx, merchant ident.Merchant, t Template) error {
	if err := TemplateChanges(merchant).Raise(ctx, tx); err != nil {
		return err
	}
	v := t.Current
	err := tx.QueueInsert(ctx, db.Insert{
		Table: "template_versions", Keep: true,
		Columns: []string{"id", "merchant_id", "template_id", "number", "kind", "signature", "body", "verbatim", "filed_for", "created_at"},
	}, v.ID, merchant, v.Template, v.Number, v.Kind, v.Signature, v.Body, v.Verbatim, v.FiledFor, db.Millis(v.CreatedAt))
	if err != nil {
		return err
	}
	columns := []string{"merchant_id", "id", "name", "version_id", "revised_by", "validity"}
	return tx.QueueInsert(ctx, db.Insert{Table: "templates", Columns: columns, Replace: columns[2:]}, merchant, v.Template, t.Name, v.ID, t.RevisedBy, t.ValiditySeconds)
}

// GetTemplate returns one template.
func GetTemplate(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Template, error) {
	return db.One(ctx, q, templateFields, selectTemplate+"AND t.id = ?", merchant, id)
}

// GetTemplates returns the templates with some IDs. It leaves out those that do not exist.
func GetTemplates(ctx context.Context, q db.Querier, merchant ident.Merchant, ids []ident.ID) ([]Template, error) {
	return allIn(ctx, q, templateFields, selectTemplate+"AND t.id IN ", ids, merchant)
}

// Templates returns the newest templates before an ID.
func Templates(ctx context.Context, q db.Querier, merchant ident.Merchant, before ident.ID, limit int) ([]Template, error) {
	return db.All(ctx, q, templateFields, selectTemplate+"AND t.id < ? ORDER BY t.id DESC LIMIT ?", merchant, before, limit)
}

// Versions returns a template's newest versions before a number.
func Versions(ctx context.Context, q db.Querier, merchant ident.Merchant, template ident.ID, before int64, limit int) ([]Version, error) {
	return db.All(ctx, q, versionFields, "SELECT "+versionColumns+` FROM template_versions v
		WHERE v.merchant_id = ? AND v.template_id = ? AND v.number < ? ORDER BY v.number DESC LIMIT ?`, merchant, template, before, limit)
}

// DeleteTemplate deletes a template, but keeps its versions for the messages that use them.
func DeleteTemplate(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) error {
	if err := TemplateChanges(merchant).Raise(ctx, tx); err != nil {
		return err
	}
	return tx.Queue(ctx, "DELETE FROM templates WHERE merchant_id = ? AND id = ?", merchant, id)
}
