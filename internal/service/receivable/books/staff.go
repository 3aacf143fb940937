package books

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

var (
	errNoPerson  = problem.Define(problem.NotFound, "not_found", "there is no such staff member", "员工不存在")
	errCodeTaken = problem.Define(problem.Conflict, "staff_exists", "%s already has the code %s", "%s 已使用工号 %s")
)

// StaffMember is one of a merchant's staff.
type StaffMember struct {
	ID             ident.ID          `json:"id"`
	Code           string            `json:"code"`
	Name           string            `json:"name"`
	Role           string            `json:"role"`
	SupervisorCode string            `json:"supervisor_code"`
	Addresses      map[string]string `json:"addresses"`
	Left           bool              `json:"left"`
	SuccessorCode  string            `json:"successor_code" doc:"Who does a leaver's work."`
}

// NewStaffMember is a person to add.
type NewStaffMember struct {
	Code           string            `json:"code" doc:"Unique in any letter case. It cannot change."`
	Name           string            `json:"name"`
	Role           string            `json:"role,omitempty" doc:"Such as sales, manager, finance or legal."`
	SupervisorCode string            `json:"supervisor_code,omitempty" doc:"That person may be added later."`
	Addresses      map[string]string `json:"addresses,omitempty" doc:"By kind: email, phone, dingtalk_app or wecom_app."`
}

// StaffMemberChange changes a person. What it leaves out stays as it is.
type StaffMemberChange struct {
	Name           *string           `json:"name,omitempty"`
	Role           *string           `json:"role,omitempty"`
	SupervisorCode *string           `json:"supervisor_code,omitempty"`
	Addresses      map[string]string `json:"addresses,omitempty" doc:"The kinds left out stay, and an empty address removes one."`
}

func presentPerson(p store.Person) StaffMember {
	if p.Addresses == nil {
		p.Addresses = map[string]string{}
	}
	return StaffMember{
		ID: p.ID, Code: p.Code, Name: p.Name, Role: p.Role, SupervisorCode: p.SupervisorCode, Addresses: p.Addresses,
		Left: p.Left, SuccessorCode: p.SuccessorCode,
	}
}

// AddPerson adds one of the staff.
func (s *Service) AddPerson(ctx context.Context, m store.Merchant, input NewStaffMember) (StaffMember, error) {
	person := store.Person{
		ID: ident.New(), Code: input.Code, Name: input.Name, Role: input.Role, SupervisorCode: input.SupervisorCode, Addresses: input.Addresses,
	}
	if err := CheckPerson(&person, m.Region); err != nil {
		return StaffMember{}, err
	}
	return write(ctx, s, m, func(t writeTx) (StaffMember, error) {
		staff, err := store.Staff(ctx, t.tx, m.ID)
		if err != nil {
			return StaffMember{}, err
		}
		for _, other := range staff {
			if field.Key(other.Code) == field.Key(person.Code) {
				return StaffMember{}, errCodeTaken.New(other.Name, other.Code).At("code")
			}
		}
		if err := CheckStaff(append(staff, person)); err != nil {
			return StaffMember{}, err
		}
		return presentPerson(person), store.SaveStaff(ctx, t.tx, m.ID, person)
	})
}

// loadPerson returns a merchant's staff, and one of them to change in place.
func loadPerson(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (*team.Team, *store.Person, error) {
	staff, err := store.Staff(ctx, q, merchant)
	if err != nil {
		return nil, nil, err
	}
	at := slices.IndexFunc(staff, func(p store.Person) bool { return p.ID == id })
	if at < 0 {
		return nil, nil, errNoPerson.New()
	}
	return team.Of(staff), &staff[at], nil
}

// Person returns one of the staff.
func (s *Service) Person(ctx context.Context, merchant ident.Merchant, id ident.ID) (StaffMember, error) {
	_, person, err := loadPerson(ctx, s.db, merchant, id)
	if err != nil {
		return StaffMember{}, err
	}
	return presentPerson(*person), nil
}

// Staff lists those whose code, name or role holds a text, oldest first.
func (s *Service) Staff(ctx context.Context, merchant ident.Merchant, text string, request page.Request) (page.Of[StaffMember], error) {
	mask := phone.SearchMaskFor(ctx, text)
	listed, err := page.Read(request, 0, func(p store.Person) ident.ID { return p.ID }, func(after ident.ID, _ int) ([]store.Person, error) {
		staff, err := store.Staff(ctx, s.db, merchant)
		return slices.DeleteFunc(staff, func(p store.Person) bool {
			return p.ID <= after || !strings.Contains(field.Key(p.Code+"\n"+p.Name+"\n"+p.Role), field.Key(text)) || !mask.Allows(p.Code, p.Name, p.Role)
		}), err
	})
	return page.Map(listed, presentPerson), err
}

// ChangePerson changes one of the staff.
func (s *Service) ChangePerson(ctx context.Context, m store.Merchant, id ident.ID, change StaffMemberChange) (StaffMember, error) {
	return write(ctx, s, m, func(t writeTx) (StaffMember, error) {
		staff, person, err := loadPerson(ctx, t.tx, m.ID, id)
		if err != nil {
			return StaffMember{}, err
		}
		if change.Name != nil && field.Key(*change.Name) != field.Key(person.Name) {
			if err := t.referByCode(ctx, staff, person); err != nil {
				return StaffMember{}, err
			}
		}
		set(&person.Name, change.Name)
		set(&person.Role, change.Role)
		set(&person.SupervisorCode, change.SupervisorCode)
		person.Addresses = presentPerson(*person).Addresses
		maps.Copy(person.Addresses, change.Addresses)
		if err := CheckPerson(person, m.Region); err != nil {
			return StaffMember{}, err
		}
		if err := CheckStaff(staff.Staff()); err != nil {
			return StaffMember{}, err
		}
		return presentPerson(*person), store.SaveStaff(ctx, t.tx, m.ID, *person)
	})
}

// referByCode replaces every reference to a person by name with their code, so that renaming them breaks none.
func (t writeTx) referByCode(ctx context.Context, staff *team.Team, person *store.Person) error {
	byName := func(input string) bool {
		return staff.Named(input) == person && field.Key(input) != field.Key(person.Code)
	}
	var reports []store.Person
	for i, other := range staff.Staff() {
		if byName(other.SupervisorCode) {
			staff.Staff()[i].SupervisorCode = person.Code
			reports = append(reports, staff.Staff()[i])
		}
	}
	if err := store.SaveStaff(ctx, t.tx, t.merchant, reports...); err != nil {
		return fmt.Errorf("save direct reports: %w", err)
	}
	owners, err := store.OwnerSpellings(ctx, t.tx, t.merchant)
	if err != nil {
		return fmt.Errorf("list owners: %w", err)
	}
	owners = filter(owners, byName)
	if len(owners) == 0 {
		return nil
	}
	return store.ReplaceOwners(ctx, t.tx, t.merchant, owners, person.Code)
}

// filter returns a copy with the texts that pass a test.
func filter(texts []string, passes func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !passes(text) })
}
