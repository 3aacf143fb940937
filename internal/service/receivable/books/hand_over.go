package books

import (
	"context"
	"fmt"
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

// HandOverResult is a person who has left or been reinstated, with the counts of what was reassigned.
type HandOverResult struct {
	StaffMember
	DebtorsMoved int64 `json:"debtors_moved"`
	StaffMoved   int   `json:"staff_moved" doc:"How many got another supervisor."`
}

// HandOver marks a person as having left, and gives their debtors and direct reports to a successor. Receivables keep
// the leaver as their owner, which resolves to the successor. A repeat changes nothing.
func (s *Service) HandOver(ctx context.Context, m store.Merchant, id ident.ID, input HandOver) (HandOverResult, error) {
	return write(ctx, s, m, func(t writeTx) (result HandOverResult, err error) {
		staff, leaver, err := loadPerson(ctx, t.tx, m.ID, id)
		if err != nil {
			return result, err
		}
		successor := staff.Named(input.SuccessorCode)
		switch {
		case field.Key(input.SuccessorCode) != "" && (successor == nil || successor.Left || successor == leaver):
			return result, errSuccessor.New(input.SuccessorCode).At("successor_code")
		case leaver.Left && staff.Named(leaver.SuccessorCode) != successor:
			return result, errHandedOver.New(leaver.Name)
		case leaver.Left:
			return HandOverResult{StaffMember: presentPerson(*leaver)}, nil
		}
		owners, err := t.markOwnedChanged(ctx, staff, leaver)
		if err != nil {
			return result, err
		}
		if err := store.DeleteReassignments(ctx, t.tx, m.ID, id); err != nil {
			return result, fmt.Errorf("delete hand-over record: %w", err)
		}
		moves := reassignReports(staff, leaver, successor)
		leaver.Left, leaver.SuccessorCode = true, ""
		if successor != nil {
			leaver.SuccessorCode = successor.Code
			own := filter(owners, func(owner string) bool { return staff.Named(owner) == leaver })
			if result.DebtorsMoved, err = store.ReassignDebtors(ctx, t.tx, m.ID, *leaver, own); err != nil {
				return result, fmt.Errorf("reassign debtors: %w", err)
			}
		}
		if err := store.RecordReassignments(ctx, t.tx, m.ID, id, moves); err != nil {
			return result, fmt.Errorf("record hand-over: %w", err)
		}
		result.StaffMember, result.StaffMoved = presentPerson(*leaver), len(moves)
		return result, t.saveReassignments(ctx, staff, leaver, moves)
	})
}

// reassignReports returns the changes of supervisor for a leaver's direct reports. A successor who was under the leaver
// takes the leaver's supervisor, to avoid a cycle.
func reassignReports(staff *team.Team, leaver, successor *store.Person) (moves []store.Reassignment) {
	to := leaver.SupervisorCode
	if successor != nil {
		above := successor
		for steps := 0; above != nil && above != leaver && steps < len(staff.Staff()); steps++ {
			above = staff.Find(above.SupervisorCode)
		}
		to = successor.Code
		if above == leaver {
			moves = append(moves, store.Reassignment{ID: successor.ID, From: successor.SupervisorCode, To: leaver.SupervisorCode})
		}
	}
	for _, person := range staff.Staff() {
		if staff.Named(person.SupervisorCode) == leaver && !person.Left && (successor == nil || person.ID != successor.ID) {
			moves = append(moves, store.Reassignment{ID: person.ID, From: leaver.Code, To: to})
		}
	}
	return moves
}

// Reinstate undoes a hand-over, except for the debtors and staff that have been reassigned again since.
func (s *Service) Reinstate(ctx context.Context, m store.Merchant, id ident.ID) (HandOverResult, error) {
	return write(ctx, s, m, func(t writeTx) (result HandOverResult, err error) {
		staff, person, err := loadPerson(ctx, t.tx, m.ID, id)
		if err != nil {
			return result, err
		}
		made, err := store.ListStaffReassignments(ctx, t.tx, m.ID, id)
		if err != nil {
			return result, fmt.Errorf("read hand-over record: %w", err)
		}
		var back []store.Reassignment
		for _, move := range made {
			if slices.ContainsFunc(staff.Staff(), func(p store.Person) bool { return p.ID == move.ID && p.SupervisorCode == move.To }) {
				back = append(back, store.Reassignment{ID: move.ID, To: move.From})
			}
		}
		person.Left, person.SuccessorCode = false, ""
		result.StaffMember, result.StaffMoved = presentPerson(*person), len(back)
		if result.DebtorsMoved, err = store.RestoreDebtors(ctx, t.tx, m.ID, *person); err != nil {
			return result, fmt.Errorf("restore debtors: %w", err)
		}
		if _, err := t.markOwnedChanged(ctx, staff, person); err != nil {
			return result, err
		}
		if err := store.DeleteReassignments(ctx, t.tx, m.ID, id); err != nil {
			return result, fmt.Errorf("delete hand-over record: %w", err)
		}
		return result, t.saveReassignments(ctx, staff, person, back)
	})
}

// DeletePerson deletes a staff member. Records that name them are left with no known owner or supervisor.
func (s *Service) DeletePerson(ctx context.Context, m store.Merchant, id ident.ID) (StaffMember, error) {
	return write(ctx, s, m, func(t writeTx) (StaffMember, error) {
		staff, person, err := loadPerson(ctx, t.tx, m.ID, id)
		if err != nil {
			return StaffMember{}, err
		}
		if _, err := t.markOwnedChanged(ctx, staff, person); err != nil {
			return StaffMember{}, err
		}
		return presentPerson(*person), store.RemovePerson(ctx, t.tx, m.ID, id)
	})
}

// markOwnedChanged marks a person's open receivables as changed, for the next scan. It returns the owner texts that resolve
// to the person.
func (t writeTx) markOwnedChanged(ctx context.Context, staff *team.Team, person *store.Person) ([]string, error) {
	owners, err := store.OwnerSpellings(ctx, t.tx, t.merchant)
	if err != nil {
		return nil, fmt.Errorf("list owners: %w", err)
	}
	owners = filter(owners, func(owner string) bool { return staff.Named(owner) == person || staff.Find(owner) == person })
	if len(owners) == 0 {
		return nil, nil
	}
	return owners, store.MarkOwnersChanged(ctx, t.tx, t.merchant, owners, t.today, t.revision)
}

// saveReassignments saves a person who has left or come back, and the changes of supervisor that go with it.
func (t writeTx) saveReassignments(ctx context.Context, staff *team.Team, person *store.Person, moves []store.Reassignment) error {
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
