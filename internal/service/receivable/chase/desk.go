package chase

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

// nobody gets the digests of a merchant who has no staff, which a group or a webhook can still carry.
var nobody = store.Person{Code: "(unassigned)"}

// desk is all that is needed to chase for one merchant, read once for a piece of work.
type desk struct {
	store.Merchant
	db     *db.DB
	today  date.Day
	policy ChasePolicy
	staff  *team.Team
	// revision was read first, so whatever is read later is at least as new.
	revision int64
}

func (s *Service) deskOf(ctx context.Context, id ident.Merchant) (*desk, error) {
	merchant, err := s.deps.Merchant(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.deskFor(ctx, merchant)
}

func (s *Service) deskFor(ctx context.Context, merchant store.Merchant) (d *desk, err error) {
	d = &desk{Merchant: merchant, db: s.deps.DB, today: merchant.Today(s.deps.Clock())}
	if d.revision, err = store.Revision(ctx, d.db, merchant.ID); err != nil {
		return nil, err
	}
	if d.policy, err = policyOf(ctx, d.db, merchant); err != nil {
		return nil, err
	}
	d.staff, err = team.Load(ctx, d.db, merchant.ID)
	return d, err
}

func (d *desk) defaultPerson() *store.Person {
	if person := d.staff.Default(d.policy.DefaultOwner); person != nil {
		return person
	}
	return &nobody
}

// addressee is whom a digest was made for.
func (d *desk) addressee(id ident.ID) *store.Person {
	if person := d.staff.ByID(id); person != nil {
		return person
	}
	return &nobody
}

// reader is who gets a digest now, though its addressee may have left since.
func (d *desk) reader(id ident.ID) *store.Person {
	if person := d.staff.Find(d.addressee(id).Code); person != nil {
		return person
	}
	return d.defaultPerson()
}

// inRole is never empty.
func (d *desk) inRole(role string) []*store.Person {
	if people := d.staff.InRole(role); people != nil {
		return people
	}
	return []*store.Person{d.defaultPerson()}
}

// ways is an order of fallback, without the channels that were deleted since.
type ways struct {
	notes, sms []ident.ID
	// working is set if one of the channels for notes is not down.
	working bool
}

func waysAmong(order []ident.ID, known []Channel) (w ways) {
	for _, id := range order {
		switch at := slices.IndexFunc(known, func(c Channel) bool { return c.ID == id }); {
		case at < 0:
		case known[at].SMS:
			w.sms = append(w.sms, id)
		default:
			w.notes, w.working = append(w.notes, id), w.working || !known[at].Down
		}
	}
	return w
}
