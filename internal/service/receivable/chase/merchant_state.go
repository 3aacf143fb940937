package chase

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

// unassigned is the recipient of digests for a merchant with no staff. A group chat or a webhook can still receive them.
var unassigned = store.Person{Code: "(unassigned)"}

// merchantState holds a merchant's settings, policy and staff, read once for one unit of work.
type merchantState struct {
	store.Merchant
	db     *db.DB
	today  date.Day
	policy ChasePolicy
	staff  *team.Team
	// revision was read first, so whatever is read later is at least as new.
	revision int64
}

func (s *Service) loadState(ctx context.Context, id ident.Merchant) (*merchantState, error) {
	merchant, err := s.deps.Merchant(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("load merchant: %w", err)
	}
	return s.loadStateFor(ctx, merchant)
}

func (s *Service) loadStateFor(ctx context.Context, merchant store.Merchant) (d *merchantState, err error) {
	d = &merchantState{Merchant: merchant, db: s.deps.DB, today: merchant.Today(s.deps.Clock())}
	if d.revision, err = store.Revision(ctx, d.db, merchant.ID); err != nil {
		return nil, fmt.Errorf("read revision: %w", err)
	}
	if d.policy, err = policyOf(ctx, d.db, merchant); err != nil {
		return nil, fmt.Errorf("load policy: %w", err)
	}
	d.staff, err = team.Load(ctx, d.db, merchant.ID)
	return d, err
}

func (d *merchantState) defaultPerson() *store.Person {
	if person := d.staff.Default(d.policy.DefaultOwner); person != nil {
		return person
	}
	return &unassigned
}

// addressee is whom a digest was made for.
func (d *merchantState) addressee(id ident.ID) *store.Person {
	if person := d.staff.ByID(id); person != nil {
		return person
	}
	return &unassigned
}

// recipient returns who receives a digest now: its addressee, or their successor or the default owner if they have left.
func (d *merchantState) recipient(id ident.ID) *store.Person {
	if person := d.staff.Find(d.addressee(id).Code); person != nil {
		return person
	}
	return d.defaultPerson()
}

// inRole returns the staff in a role, or the default owner if there are none.
func (d *merchantState) inRole(role string) []*store.Person {
	if people := d.staff.InRole(role); people != nil {
		return people
	}
	return []*store.Person{d.defaultPerson()}
}

// route is a fallback order split into notification channels and SMS channels, without any that have been deleted.
type route struct {
	notifications, sms []ident.ID
	// available is set if at least one notification channel is not down.
	available bool
}

func newRoute(order []ident.ID, known []Channel) (w route) {
	for _, id := range order {
		switch at := slices.IndexFunc(known, func(c Channel) bool { return c.ID == id }); {
		case at < 0:
		case known[at].SMS:
			w.sms = append(w.sms, id)
		default:
			w.notifications = append(w.notifications, id)
			w.available = w.available || !known[at].Down
		}
	}
	return w
}
