package books

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

var (
	errSuccessor = problem.Define(problem.Invalid, "invalid_successor",
		"%.64q is not the code of someone else on the staff who has not left", "%.64q 不是其他在职员工的工号")
	errHandedOver = problem.Define(problem.Conflict, "already_left", "%s has left already; reinstate them first", "%s 已办理离职，请先恢复在职")
)

// HandOver says who takes a leaver's work.
type HandOver struct {
	SuccessorCode string `json:"successor_code,omitempty" doc:"With none, the work is unassigned, and those who reported to the leaver go to the leaver's supervisor."`
}

// HandOverResult is a person who has left or come back, and what moved with that.
type HandOverResult struct {
	StaffMember
	DebtorsMoved int64 `json:"debtors_moved"`
	StaffMoved   int   `json:"staff_moved" doc:"How many got another supervisor."`
}

// HandOver marks a leaver, and gives their debtors and those who report to them to a successor. Receivables that name
// the leaver keep the name, which leads to the successor. A repeat changes nothing.
func (s *Service) HandOver(ctx context.Context, m store.Merchant, id ident.ID, given HandOver) (HandOverResult, error) {
	return inTurn(ctx, s, m, func(t turn) (result HandOverResult, err error) {
		staff, leaver, err := loadPerson(ctx, t.tx, m.ID, id)
		if err != nil {
			return result, err
		}
		successor := staff.Named(given.SuccessorCode)
		switch {
		case field.Key(given.SuccessorCode) != "" && (successor == nil || successor.Left || successor == leaver):
			return result, errSuccessor.New(given.SuccessorCode).At("successor_code")
		case leaver.Left && staff.Named(leaver.SuccessorCode) != successor:
			return result, errHandedOver.New(leaver.Name)
		case leaver.Left:
			return HandOverResult{StaffMember: presentPerson(*leaver)}, nil
		}
		owners, err := t.stampWorkOf(ctx, staff, leaver)
		if err != nil {
			return result, err
		}
		if err := store.ForgetMoves(ctx, t.tx, m.ID, id); err != nil {
			return result, err
		}
		moves := moveReports(staff, leaver, successor)
		if leaver.Left, leaver.SuccessorCode = true, ""; successor != nil {
			leaver.SuccessorCode = successor.Code
			own := only(owners, func(owner string) bool { return staff.Named(owner) == leaver })
			if result.DebtorsMoved, err = store.MoveDebtors(ctx, t.tx, m.ID, *leaver, own); err != nil {
				return result, err
			}
		}
		if err := store.RecordMoves(ctx, t.tx, m.ID, id, moves); err != nil {
			return result, err
		}
		result.StaffMember, result.StaffMoved = presentPerson(*leaver), len(moves)
		return result, t.saveMoves(ctx, staff, leaver, moves)
	})
}

// moveReports says who gets which supervisor. A successor from below steps up, or they would end up under themselves.
func moveReports(staff *team.Team, leaver, successor *store.Person) (moves []store.Move) {
	to := leaver.SupervisorCode
	if successor != nil {
		above := successor
		for steps := 0; above != nil && above != leaver && steps < len(staff.Staff()); steps++ {
			above = staff.Find(above.SupervisorCode)
		}
		if to = successor.Code; above == leaver {
			moves = append(moves, store.Move{ID: successor.ID, From: successor.SupervisorCode, To: leaver.SupervisorCode})
		}
	}
	for _, person := range staff.Staff() {
		if staff.Named(person.SupervisorCode) == leaver && !person.Left && (successor == nil || person.ID != successor.ID) {
			moves = append(moves, store.Move{ID: person.ID, From: leaver.Code, To: to})
		}
	}
	return moves
}

// Reinstate undoes a hand-over, but for the debtors and staff that have been moved again since.
func (s *Service) Reinstate(ctx context.Context, m store.Merchant, id ident.ID) (HandOverResult, error) {
	return inTurn(ctx, s, m, func(t turn) (result HandOverResult, err error) {
		staff, person, err := loadPerson(ctx, t.tx, m.ID, id)
		if err != nil {
			return result, err
		}
		made, err := store.StaffMoves(ctx, t.tx, m.ID, id)
		if err != nil {
			return result, err
		}
		var back []store.Move
		for _, move := range made {
			if slices.ContainsFunc(staff.Staff(), func(p store.Person) bool { return p.ID == move.ID && p.SupervisorCode == move.To }) {
				back = append(back, store.Move{ID: move.ID, To: move.From})
			}
		}
		person.Left, person.SuccessorCode = false, ""
		result.StaffMember, result.StaffMoved = presentPerson(*person), len(back)
		if result.DebtorsMoved, err = store.ReturnDebtors(ctx, t.tx, m.ID, *person); err != nil {
			return result, err
		}
		if _, err := t.stampWorkOf(ctx, staff, person); err != nil {
			return result, err
		}
		if err := store.ForgetMoves(ctx, t.tx, m.ID, id); err != nil {
			return result, err
		}
		return result, t.saveMoves(ctx, staff, person, back)
	})
}

// DeletePerson deletes one of the staff. What names them then has no known owner or supervisor.
func (s *Service) DeletePerson(ctx context.Context, m store.Merchant, id ident.ID) (StaffMember, error) {
	return inTurn(ctx, s, m, func(t turn) (StaffMember, error) {
		staff, person, err := loadPerson(ctx, t.tx, m.ID, id)
		if err == nil {
			_, err = t.stampWorkOf(ctx, staff, person)
		}
		if err != nil {
			return StaffMember{}, err
		}
		return presentPerson(*person), store.RemovePerson(ctx, t.tx, m.ID, id)
	})
}

// stampWorkOf marks as changed what leads to a person, and returns the spellings of owner that do.
func (t turn) stampWorkOf(ctx context.Context, staff *team.Team, person *store.Person) ([]string, error) {
	owners, err := store.OwnerSpellings(ctx, t.tx, t.merchant)
	owners = only(owners, func(owner string) bool { return staff.Named(owner) == person || staff.Find(owner) == person })
	if err != nil || len(owners) == 0 {
		return nil, err
	}
	return owners, store.StampOwners(ctx, t.tx, t.merchant, owners, t.today, t.revision)
}

// saveMoves saves a person who has left or come back, and the changes of supervisor that go with it.
func (t turn) saveMoves(ctx context.Context, staff *team.Team, person *store.Person, moves []store.Move) error {
	everyone, changed := staff.Staff(), []store.Person{*person}
	for _, move := range moves {
		at := slices.IndexFunc(everyone, func(p store.Person) bool { return p.ID == move.ID })
		everyone[at].SupervisorCode = move.To
		changed = append(changed, everyone[at])
	}
	if err := CheckStaff(everyone); err != nil {
		return err
	}
	return store.SaveStaff(ctx, t.tx, t.merchant, changed...)
}
