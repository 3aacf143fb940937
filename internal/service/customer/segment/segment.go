// Package segment stores named rules, counts the customers that they match, and freezes the audiences of campaigns.
//
// Rules run over an in-memory table of the merchant's customers, stored by column. The table catches up with the
// database before each use, so a count sees every write committed before it, on any node. A crash loses only the time
// to reload it. If the table does not fit in the memory budget, rules run over one slice of the customers at a time.
package segment

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/domain/rule/tree"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const maxNameLength = 200

var (
	errName     = problem.Define(problem.Invalid, "invalid_name", "give a name of 1 to %d characters", "名称须为 1 至 %d 个字符")
	errNotFound = problem.Define(problem.NotFound, "segment_not_found", "there is no such segment", "人群不存在")
	errBroken   = problem.Define(problem.Conflict, "segment_broken",
		"the rule of segment %q no longer works: %s", "人群 %q 的规则已失效：%s")
)

// Segment is a named rule.
type Segment struct {
	store.Segment
	// Broken says why the rule no longer works, as when an attribute has changed its type.
	Broken   *problem.Problem
	Warnings []tree.RuleWarning
}

// Segments keeps segments.
type Segments struct {
	db     *db.DB
	files  blob.Store
	log    *slog.Logger
	clock  func() time.Time
	tables *cache
	toWarm *warmQueue
}

// New returns the service.
func New(database *db.DB, files blob.Store, log *slog.Logger, clock func() time.Time, budget *memory.Budget) *Segments {
	return &Segments{db: database, files: files, log: log, clock: clock, tables: newCache(budget), toWarm: newWarmQueue()}
}

// Create adds a segment.
func (s *Segments) Create(ctx context.Context, merchant ident.Merchant, name, text string) (Segment, error) {
	if err := s.validate(ctx, merchant, &name, &text); err != nil {
		return Segment{}, err
	}
	now := s.clock().UTC().Truncate(time.Millisecond)
	created := store.Segment{ID: ident.New(), Name: name, Rule: text, CreatedAt: now, UpdatedAt: now}
	if err := store.AddSegment(ctx, s.db, merchant, created); err != nil {
		return Segment{}, err
	}
	return s.Get(ctx, merchant, created.ID)
}

// Update changes a segment's name and rule. A nil argument leaves that field unchanged. Frozen audiences are not
// affected.
func (s *Segments) Update(ctx context.Context, merchant ident.Merchant, id ident.ID, name, text *string, by ident.ID) (Segment, error) {
	before, err := get(ctx, s.db, merchant, id)
	if err != nil {
		return Segment{}, err
	}
	if err := s.validate(ctx, merchant, name, text); err != nil {
		return Segment{}, err
	}
	if text != nil && *text == before.Rule { // A form that renames a segment also sends the rule, which is not an edit of it.
		text = nil
	}
	if err := store.ChangeSegment(ctx, s.db, merchant, id, name, text, by, s.clock()); err != nil {
		return Segment{}, err
	}
	return s.Get(ctx, merchant, id)
}

// RuleEditors returns the last editor of each segment whose rule has changed since a time.
func (s *Segments) RuleEditors(ctx context.Context, merchant ident.Merchant, segments []ident.ID, since time.Time) (editors []ident.ID, err error) {
	for _, id := range segments {
		editor, err := store.RuleEditor(ctx, s.db, merchant, id, since)
		if errors.Is(err, db.ErrNoRows) {
			continue
		}
		if err != nil {
			return nil, err
		}
		editors = append(editors, editor)
	}
	return editors, nil
}

// validate trims the name in place and checks the name and the rule. Either may be nil.
func (s *Segments) validate(ctx context.Context, merchant ident.Merchant, name, text *string) error {
	if name != nil {
		*name = strings.TrimSpace(*name)
		if *name == "" || utf8.RuneCountInString(*name) > maxNameLength {
			return errName.New(maxNameLength).At("name")
		}
	}
	if text == nil {
		return nil
	}
	scope, err := s.readScope(ctx, s.db, merchant)
	if err != nil {
		return err
	}
	_, err = rule.Parse(*text, scope.Scope)
	return problem.In("rule", err)
}

// Get returns one segment.
func (s *Segments) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Segment, error) {
	stored, err := get(ctx, s.db, merchant, id)
	if err != nil {
		return Segment{}, err
	}
	scope, err := s.readScope(ctx, s.db, merchant)
	if err != nil {
		return Segment{}, err
	}
	return scope.describe(stored), nil
}

// List returns a page of segments, newest first.
func (s *Segments) List(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Segment], error) {
	before, err := page.After(request, ident.ID(math.MaxInt64))
	if err != nil {
		return page.Of[Segment]{}, err
	}
	stored, err := store.SegmentsBefore(ctx, s.db, merchant, before, request.FetchLimit())
	if err != nil {
		return page.Of[Segment]{}, err
	}
	scope, err := s.readScope(ctx, s.db, merchant)
	return page.Map(page.Cut(request, stored, func(s store.Segment) ident.ID { return s.ID }), scope.describe), err
}

// Delete removes a segment and returns it. Audiences already frozen stay as they are.
func (s *Segments) Delete(ctx context.Context, merchant ident.Merchant, id ident.ID) (Segment, error) {
	found, err := s.Get(ctx, merchant, id)
	if err != nil {
		return Segment{}, err
	}
	return found, store.DeleteSegment(ctx, s.db, merchant, id)
}

// Check returns a NotFound problem unless the merchant has every one of the segments.
func (s *Segments) Check(ctx context.Context, merchant ident.Merchant, segments []ident.ID) error {
	for _, id := range segments {
		if _, err := get(ctx, s.db, merchant, id); err != nil {
			return err
		}
	}
	return nil
}

func get(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (store.Segment, error) {
	stored, err := store.GetSegment(ctx, q, merchant, id)
	return stored, db.OrElse(err, errNotFound.New().WithHint("ID %s", id))
}
