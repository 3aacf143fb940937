// Package template stores a merchant's SMS templates. An edit makes a new version, and no version ever changes, so the
// ledger can always show what was sent.
package template

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/coalesce"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// defaultValidity is in seconds. The other kinds have no limit.
var defaultValidity = map[sms.Kind]int64{sms.Code: 300}

var errNotFound = problem.Define(problem.NotFound, "template_not_found", "there is no such template", "模板不存在")

// Template is a template at its newest version.
type Template struct {
	ID              ident.ID `json:"id"`
	Name            string   `json:"name"`
	ValiditySeconds int64    `json:"validity_seconds" doc:"How long a message is worth sending. 0 is no limit."`
	TemplateVersion
}

// TemplateVersion is one wording.
type TemplateVersion struct { //nolint:revive // It is also the name of a schema, which has no package.
	Version   int64         `json:"version"`
	Kind      sms.Kind      `json:"kind" enum:"marketing,notice,code"`
	Signature string        `json:"signature"`
	Body      string        `json:"body"`
	Verbatim  bool          `json:"verbatim,omitempty" doc:"Set on versions from the first release, which keep their text: the signature and the ending are added whatever the body has."`
	FiledFor  sms.Reach     `json:"filed_for,omitempty" enum:"mainland,abroad" doc:"Set if the body goes to those numbers just as a provider has filed it, with no ending added or replaced."`
	Variables []string      `json:"variables" nullable:"false" doc:"The fields in the body, in lower case."`
	Warnings  []sms.Warning `json:"warnings" nullable:"false" doc:"Its likely mistakes, and what mainland providers may refuse it for."`
	CreatedAt time.Time     `json:"created_at" doc:"When this version was made."`
}

// NewTemplate is what a template is made from.
type NewTemplate struct {
	Name            string   `json:"name" minLength:"1" maxLength:"200"`
	Kind            sms.Kind `json:"kind" enum:"marketing,notice,code"`
	Signature       string   `json:"signature" minLength:"1" maxLength:"32" doc:"The sender's name, without brackets."`
	Body            string   `json:"body" minLength:"1" maxLength:"2000" doc:"Text with ${field} or ${field|default} in it."`
	ValiditySeconds *int64   `json:"validity_seconds,omitempty" minimum:"0" maximum:"86400" doc:"A message that is unsent after this long expires. 0 is the default: 300 for a code, and no limit otherwise."`
}

// TemplateChange holds the fields to change.
type TemplateChange struct { //nolint:revive // It is also the name of a schema, which has no package.
	Name            string   `json:"name,omitempty" minLength:"1" maxLength:"200"`
	Kind            sms.Kind `json:"kind,omitempty" enum:"marketing,notice,code"`
	Signature       string   `json:"signature,omitempty" minLength:"1" maxLength:"32"`
	Body            string   `json:"body,omitempty" minLength:"1" maxLength:"2000"`
	ValiditySeconds *int64   `json:"validity_seconds,omitempty" minimum:"0" maximum:"86400" doc:"A message that is unsent after this long expires. 0 is the default: 300 for a code, and no limit otherwise."`
}

// Service manages templates.
type Service struct {
	ledger    *ledger.Ledger
	customers Customers
	cache     *cache.Cache
	// fills shares the read of a template between the single messages that come together.
	fills coalesce.Reads[store.Template]
}

// New returns the service.
func New(ledger *ledger.Ledger, customers Customers, copies *cache.Cache) *Service {
	return &Service{ledger: ledger, customers: customers, cache: copies}
}

// Create adds a template.
func (s *Service) Create(ctx context.Context, merchant ident.Merchant, in NewTemplate) (Template, error) {
	return s.CreateAnd(ctx, merchant, in, "", func(*ledger.Tx, ident.ID) error { return nil })
}

// CreateAnd adds a template, and calls more with its ID in the same transaction.
func (s *Service) CreateAnd(ctx context.Context, merchant ident.Merchant, in NewTemplate, filedFor sms.Reach, more func(*ledger.Tx, ident.ID) error) (Template, error) {
	return s.write(ctx, merchant, func(tx *ledger.Tx) (store.Template, error) {
		made, err := save(ctx, tx, merchant, store.Template{Current: store.Version{Template: ident.New()}}, TemplateChange(in), filedFor, 0)
		if err != nil {
			return made, err
		}
		return made, more(tx, made.Current.Template)
	})
}

// Change makes a new version if the wording changes. What was launched keeps the version it had.
func (s *Service) Change(ctx context.Context, merchant ident.Merchant, id ident.ID, change TemplateChange, by ident.ID) (Template, error) {
	return s.write(ctx, merchant, func(tx *ledger.Tx) (store.Template, error) {
		stored, err := Find(ctx, tx.SQL, merchant, id)
		if err != nil {
			return stored, err
		}
		return save(ctx, tx, merchant, stored, change, "", by)
	})
}

// KeepAsFiled makes a version with the same body, which is sent to the numbers in filedFor exactly as written.
func KeepAsFiled(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, id ident.ID, filedFor sms.Reach) (store.Version, error) {
	stored, err := Find(ctx, tx.SQL, merchant, id)
	if err != nil {
		return store.Version{}, err
	}
	stored, err = save(ctx, tx, merchant, stored, TemplateChange{}, filedFor, stored.RevisedBy)
	return stored.Current, err
}

// write commits a change and presents the result. It calls the customer service first, so that nothing can fail once
// the template is stored.
func (s *Service) write(ctx context.Context, merchant ident.Merchant, change func(*ledger.Tx) (store.Template, error)) (Template, error) {
	known, err := s.fieldsOf(ctx, merchant)
	if err != nil {
		return Template{}, err
	}
	var saved store.Template
	err = s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) (err error) {
		saved, err = change(tx)
		return err
	})
	return known.present(saved), err
}

func save(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, t store.Template, change TemplateChange, filedFor sms.Reach, by ident.ID) (store.Template, error) {
	next := t.Current
	next.Kind = cmp.Or(change.Kind, next.Kind)
	next.Body = cmp.Or(change.Body, next.Body)
	next.Signature = strings.TrimSpace(cmp.Or(change.Signature, next.Signature))
	if next != t.Current || filedFor != "" {
		next.ID = ident.New()
		next.Number++
		next.CreatedAt = tx.Now
		next.Verbatim = false
		next.FiledFor = filedFor
		t.RevisedBy = by
	}
	if _, err := next.Parse(); err != nil {
		return t, err
	}
	if change.ValiditySeconds != nil {
		t.ValiditySeconds = *change.ValiditySeconds
	} else if t.ValiditySeconds == defaultValidity[t.Current.Kind] { // One kind's default is not carried to another.
		t.ValiditySeconds = 0
	}
	t.Name = cmp.Or(change.Name, t.Name)
	t.Current = next
	t.ValiditySeconds = cmp.Or(t.ValiditySeconds, defaultValidity[next.Kind])
	return t, store.SaveTemplate(ctx, tx.SQL, merchant, t)
}

// Delete removes a template. Campaigns that were launched with it keep sending.
func (s *Service) Delete(ctx context.Context, merchant ident.Merchant, id ident.ID) (Template, error) {
	deleted, err := s.Get(ctx, merchant, id)
	if err != nil {
		return Template{}, err
	}
	return deleted, s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error { return store.DeleteTemplate(ctx, tx.SQL, merchant, id) })
}

// Find returns a stored template.
func Find(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (store.Template, error) {
	stored, err := store.GetTemplate(ctx, q, merchant, id)
	return stored, db.OrElse(err, errNotFound.New())
}

// Get returns one template.
func (s *Service) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Template, error) {
	stored, err := Find(ctx, s.ledger.DB, merchant, id)
	if err != nil {
		return Template{}, err
	}
	return s.show(ctx, merchant, stored)
}

// GetCached is Get through the cache. Its result may be stale, so use it only for display.
func (s *Service) GetCached(ctx context.Context, merchant ident.Merchant, id ident.ID) (Template, error) {
	stored, err := cache.Get(ctx, s.cache, cache.Query[store.Template]{
		Scope: cache.ScopeOf(s.ledger.DB, store.TemplateChanges(merchant)), Key: id.String(),
		Load: func(ctx context.Context) (store.Template, error) {
			return store.GetTemplate(ctx, s.ledger.DB, merchant, id)
		},
	})
	if err != nil {
		return Template{}, db.OrElse(err, errNotFound.New())
	}
	return s.show(ctx, merchant, stored)
}

// List returns templates, newest first.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Template], error) {
	known, err := s.fieldsOf(ctx, merchant)
	if err != nil {
		return page.Of[Template]{}, err
	}
	return page.Read(request, ident.ID(math.MaxInt64), func(t Template) ident.ID { return t.ID },
		func(before ident.ID, limit int) ([]Template, error) {
			stored, err := store.Templates(ctx, s.ledger.DB, merchant, before, limit)
			return xslices.Map(stored, known.present), err
		})
}

// Versions returns a template's versions, newest first.
func (s *Service) Versions(ctx context.Context, merchant ident.Merchant, id ident.ID, request page.Request) (page.Of[TemplateVersion], error) {
	known, err := s.fieldsOf(ctx, merchant)
	if err != nil {
		return page.Of[TemplateVersion]{}, err
	}
	return page.Read(request, int64(math.MaxInt64), func(v TemplateVersion) int64 { return v.Version },
		func(before int64, limit int) ([]TemplateVersion, error) {
			if _, err := Find(ctx, s.ledger.DB, merchant, id); err != nil {
				return nil, err
			}
			stored, err := store.Versions(ctx, s.ledger.DB, merchant, id, before, limit)
			return xslices.Map(stored, known.presentVersion), err
		})
}

func (s *Service) show(ctx context.Context, merchant ident.Merchant, t store.Template) (Template, error) {
	known, err := s.fieldsOf(ctx, merchant)
	return known.present(t), err
}

func (f fields) present(t store.Template) Template {
	return Template{ID: t.Current.Template, Name: t.Name, ValiditySeconds: t.ValiditySeconds, TemplateVersion: f.presentVersion(t.Current)}
}

func (f fields) presentVersion(v store.Version) TemplateVersion {
	shown := TemplateVersion{
		Version: v.Number, Kind: v.Kind, Signature: v.Signature, Body: v.Body, Verbatim: v.Verbatim, FiledFor: v.FiledFor,
		Variables: []string{}, Warnings: []sms.Warning{}, CreatedAt: v.CreatedAt,
	}
	if wording, err := v.Parse(); err == nil {
		shown.Variables = append(shown.Variables, wording.Fields()...)
		shown.Warnings = f.warnings(wording)
	}
	return shown
}
