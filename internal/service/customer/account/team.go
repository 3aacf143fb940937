package account

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var (
	errNoUser       = problem.Define(problem.NotFound, "user_not_found", "there is no such user", "用户不存在")
	errNoInvitation = problem.Define(problem.NotFound, "invitation_not_found", "there is no such invitation", "邀请不存在")
	errRole         = problem.Define(problem.Invalid, "invalid_role", "%q is not owner, marketer, finance or viewer", "%q 不是有效的角色")
	errLastOwner    = problem.Define(problem.Conflict, "last_owner", "this is the last owner; make another first", "这是最后一位所有者，请先指定另一位")
)

func checkRole(merchant ident.Merchant, role access.Role) error {
	if role.Scopes() == nil || (role == access.Admin) != (merchant == Platform) {
		return errRole.New(role).At("role")
	}
	return nil
}

// Invite returns a link with which one person can join. It is withdrawn if its creator is removed or changes role.
func (a *Accounts) Invite(ctx context.Context, merchant ident.Merchant, role access.Role, name string, by ident.ID) (IssuedLink, error) {
	if err := checkRole(merchant, role); err != nil {
		return IssuedLink{}, err
	}
	return a.createLink(ctx, Link{Purpose: store.Invite, Merchant: merchant, Role: role, Name: name, CreatedBy: by})
}

// Invitations returns the open invitations, oldest first.
func (a *Accounts) Invitations(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Link], error) {
	return page.Read(request, 0, func(l Link) ident.ID { return l.ID }, func(after ident.ID, limit int) ([]Link, error) {
		return store.InvitationsAfter(ctx, a.deps.DB, merchant, after, limit, a.now())
	})
}

// Withdraw ends an invitation.
func (a *Accounts) Withdraw(ctx context.Context, merchant ident.Merchant, id ident.ID) (Link, error) {
	l, err := store.GetInvitation(ctx, a.deps.DB, merchant, id, a.now())
	if err != nil {
		return l, db.OrElse(err, errNoInvitation.New())
	}
	err = a.deps.DB.Write(ctx, func(tx *db.Tx) error { return store.ConsumeLink(ctx, tx, l) })
	return l, db.OrElse(err, errNoInvitation.New())
}

// Users returns a merchant's users, oldest first.
func (a *Accounts) Users(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[User], error) {
	return page.Read(request, 0, func(u User) ident.ID { return u.ID }, func(after ident.ID, limit int) ([]User, error) {
		return store.UsersAfter(ctx, a.deps.DB, merchant, after, limit)
	})
}

// UserNamed returns the user who signs in with a name, for the operator.
func (a *Accounts) UserNamed(ctx context.Context, username string) (User, error) {
	u, err := store.UserByName(ctx, a.deps.DB, usernameKey(username))
	return u, db.OrElse(err, errNoUser.New())
}

// ResetLink returns a link that sets a user's password. The old password works until the link is used.
func (a *Accounts) ResetLink(ctx context.Context, merchant ident.Merchant, id, by ident.ID) (IssuedLink, error) {
	u, err := store.GetUser(ctx, a.deps.DB, merchant, id)
	if err != nil {
		return IssuedLink{}, db.OrElse(err, errNoUser.New())
	}
	return a.createLink(ctx, Link{Purpose: store.Reset, Merchant: merchant, User: id, Role: u.Role, Name: u.Name, CreatedBy: by})
}

// SetRole changes a user's role. It takes effect on the next request of the user, and of the keys that they created.
func (a *Accounts) SetRole(ctx context.Context, merchant ident.Merchant, id ident.ID, role access.Role) (User, error) {
	if err := checkRole(merchant, role); err != nil {
		return User{}, err
	}
	return a.changeRole(ctx, merchant, id, role, func(tx *db.Tx, u User) error {
		if err := store.SaveUser(ctx, tx, u); err != nil {
			return err
		}
		return store.KeyChanges.Raise(ctx, tx)
	})
}

// Remove deletes a user, ends their logins, and revokes the keys and links that they created.
func (a *Accounts) Remove(ctx context.Context, merchant ident.Merchant, id ident.ID) (User, error) {
	return a.changeRole(ctx, merchant, id, "", func(tx *db.Tx, u User) error {
		if err := store.DeleteLoginsOf(ctx, tx, u); err != nil {
			return fmt.Errorf("delete logins: %w", err)
		}
		if err := store.DeleteUser(ctx, tx, u); err != nil {
			return fmt.Errorf("delete user: %w", err)
		}
		return store.RevokeOrphanedKeys(ctx, tx, a.now())
	})
}

// changeRole gives a user the role next, which is empty for a removal, deletes the links that they created, and calls
// save. It refuses to leave a merchant without an owner.
func (a *Accounts) changeRole(ctx context.Context, merchant ident.Merchant, id ident.ID, next access.Role, save func(*db.Tx, User) error) (u User, err error) {
	err = a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		owners, err := store.LockOwners(ctx, tx, merchant)
		if err != nil {
			return fmt.Errorf("lock owners: %w", err)
		}
		u, err = store.LockUser(ctx, tx, merchant, id)
		if err != nil {
			return db.OrElse(err, errNoUser.New())
		}
		if u.Role == next {
			return nil
		}
		if len(owners) == 1 && owners[0].ID == id {
			return errLastOwner.New()
		}
		if err := store.DeleteLinksBy(ctx, tx, u); err != nil {
			return fmt.Errorf("delete links: %w", err)
		}
		if next != "" {
			u.Role = next
		}
		return save(tx, u)
	})
	return u, err
}
