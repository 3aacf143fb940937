package rest

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
)

// AuditMode says which requests of a route the audit log records.
type AuditMode string

// The audit modes.
const (
	AuditAlways AuditMode = "always"
	AuditNever  AuditMode = "never"
	// AuditUsersOnly is for a route that programs call too often to audit. What they create is the record of their calls.
	AuditUsersOnly AuditMode = "users-only"
	// AuditByService is for a route that starts a login. The customer service writes the entry, once it knows the user.
	AuditByService AuditMode = "by-service"
)

const auditModeKey = "audit"

// AuditCalls write the audit log, which the customer service keeps.
type AuditCalls struct {
	Record   func(context.Context, ident.Merchant, audit.Entry) error
	Confirm  func(context.Context, ident.Merchant, audit.Entry) error
	Withdraw func(ctx context.Context, merchant ident.Merchant, entry ident.ID) error
}

// AuditModeOf returns the audit mode of a route in a Router's OpenAPI description.
func AuditModeOf(op *huma.Operation) AuditMode { return op.Metadata[auditModeKey].(AuditMode) }

func defaultAuditMode(op *Op) AuditMode {
	isExport := op.Method == http.MethodGet && slices.Contains(op.policy.scopes, access.Export)
	isChange := op.Method != http.MethodGet && (op.policy.ownAccount || !op.policy.scopes.ReadOnly())
	if isExport || isChange {
		return AuditAlways
	}
	return AuditNever
}

// withAudit runs a handler so that no change and no export goes unrecorded. A request that cannot be recorded fails.
func (rt *Router) withAudit(ctx context.Context, c Caller, op *Op, in any, handle func() (any, error)) error {
	audited := op.audit == AuditAlways || op.audit == AuditUsersOnly && c.Actor.Kind == access.User
	if !audited {
		_, err := handle()
		return err
	}
	inputs := givenInputs(reflect.ValueOf(in))
	entry := NewAuditEntry(ctx, *op)
	entry.Actor = c.Actor
	entry.TargetID, entry.Details = describeInputs(inputs)
	if op.Method != http.MethodGet {
		return rt.auditChange(ctx, c, entry, inputs, isAboutCustomer(op, inputs), handle)
	}
	// An export is recorded after its handler, since none of the file is sent before the handler returns.
	if _, err := handle(); err != nil {
		return err
	}
	return rt.deps.Audit.Record(ctx, c.Merchant.ID, entry)
}

// auditChange records an unconfirmed entry before the change. It confirms the entry if the change succeeds, and
// withdraws it if the change was refused. After a crash or any other failure the entry stays unconfirmed.
func (rt *Router) auditChange(ctx context.Context, c Caller, entry audit.Entry, inputs inputValues, aboutCustomer bool, handle func() (any, error)) error {
	detached := context.WithoutCancel(ctx)
	if err := rt.deps.Audit.Record(detached, c.Merchant.ID, unconfirmedEntry(entry, c, inputs, aboutCustomer)); err != nil {
		return err
	}
	out, err := handle()
	var auditErr error
	if err == nil {
		id, name := targetOf(out, aboutCustomer)
		entry.TargetID = cmp.Or(entry.TargetID, id)
		entry.TargetName = truncate(name, maxTargetNameLength)
		auditErr = rt.deps.Audit.Confirm(detached, c.Merchant.ID, entry)
	} else if wasRefused(err) {
		auditErr = rt.deps.Audit.Withdraw(detached, c.Merchant.ID, entry.ID)
	}
	if auditErr != nil {
		rt.deps.Log.WarnContext(ctx, "an audit entry stays unconfirmed", "action", entry.Action, "actor", c.Actor.ID, "error", auditErr)
	}
	return err
}

// wasRefused reports whether a change that failed was certainly not made. A change may have been made in spite of an
// error if its caller hung up, or if something broke halfway.
func wasRefused(err error) bool {
	cause := problem.From(err)
	return cause != nil && cause.Kind != problem.Internal && cause.Code != "not_confirmed" && problem.OutageIn(err) == nil
}
