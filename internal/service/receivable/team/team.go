// Package team resolves owners, successors and roles to members of a merchant's staff.
package team

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// The roles that mean something by default. A merchant may use any others.
const (
	Sales   = "sales"
	Manager = "manager"
	Finance = "finance"
	Legal   = "legal"
)

// Team is a merchant's staff at one moment.
type Team struct {
	staff          []store.Person
	byCode, byName map[string]*store.Person
}

// Load reads a merchant's staff.
func Load(ctx context.Context, q db.Querier, merchant ident.Merchant) (*Team, error) {
	staff, err := store.Staff(ctx, q, merchant)
	return Of(staff), err
}

// Of indexes staff, who must be in order of ID. The Team returns pointers into the slice.
func Of(staff []store.Person) *Team {
	t := &Team{staff: staff, byCode: map[string]*store.Person{}, byName: map[string]*store.Person{}}
	for i := range staff {
		person := &staff[i]
		t.byCode[field.Key(person.Code)] = person
		if _, shared := t.byName[field.Key(person.Name)]; shared {
			person = nil // A name that two people share is ambiguous.
		}
		t.byName[field.Key(staff[i].Name)] = person
	}
	return t
}

// Staff returns everyone, leavers too, oldest first.
func (t *Team) Staff() []store.Person { return t.staff }

// Named returns the person with a code or else a name, leaver or not, or nil.
func (t *Team) Named(codeOrName string) *store.Person {
	key := field.Key(codeOrName)
	if person := t.byCode[key]; person != nil || key == "" {
		return person
	}
	return t.byName[key]
}

// Find resolves the first of codesOrNames that leads to a current staff member, replacing leavers with their
// successors. It returns nil if none does.
func (t *Team) Find(codesOrNames ...string) *store.Person {
	for _, given := range codesOrNames {
		person := t.Named(given)
		for steps := 0; person != nil && person.Left && steps < len(t.staff); steps++ {
			person = t.Named(person.SuccessorCode)
		}
		if person != nil && !person.Left {
			return person
		}
	}
	return nil
}

// InRole returns those who have a role and have not left, oldest first.
func (t *Team) InRole(role string) (people []*store.Person) {
	for i, person := range t.staff {
		if !person.Left && field.Key(person.Role) == field.Key(role) {
			people = append(people, &t.staff[i])
		}
	}
	return people
}

// Default returns who gets what has no known owner: the chosen person, or else the first in finance, or else the first
// of all. It is nil only if there is no staff.
func (t *Team) Default(chosen string) *store.Person {
	if person := t.Find(chosen); person != nil {
		return person
	}
	if finance := t.InRole(Finance); finance != nil {
		return finance[0]
	}
	if at := slices.IndexFunc(t.staff, func(p store.Person) bool { return !p.Left }); at >= 0 {
		return &t.staff[at]
	}
	return nil
}
