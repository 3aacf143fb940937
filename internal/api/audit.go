package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
)

// The inputs whose values are recorded. Those of any other may be secrets or personal data.
var plainInputs = []string{"role", "scopes", "scope", "enabled", "require_approval", "file_encoding", "format", "state", "tag", "dry_run", "type", "profile", "normal", "promotion", "settings", "to_version"}

const longestTargetID, longestTargetName = 64, 255

type listAudit struct {
	page.Request
	AuditFilter
}

// AuditFilter picks entries of the audit log.
type AuditFilter struct {
	ActorID  textID `query:"actor_id"`
	Action   string `query:"action" maxLength:"64"`
	TargetID string `query:"target_id" maxLength:"64"`
}

func (s *server) auditRoutes() {
	route(s, operation("GET /audit", "list-audit-log", "List the audit log", http.StatusOK, access.ReadAudit), s.listAudit)
	rawRoute(s, s.exportOperation("GET /audit/export", "export-audit-log", "Export the audit log", access.ReadAudit, access.Export, access.ReadPhones), s.exportAudit)
	route(s, operation("GET /admin/audit", "list-platform-audit-log", "List the platform's audit log", http.StatusOK, access.Administer), s.listAudit)
}

func (s *server) listAudit(ctx context.Context, c caller, in *listAudit) (page.Of[audit.Entry], error) {
	return s.Customer.Audit.List(ctx, c.Merchant.ID, audit.Filter{Actor: in.ActorID.id(), Action: in.Action, Target: in.TargetID}, in.Request)
}

// auditMode says which requests of a route the audit log records.
type auditMode string

const (
	auditAlways auditMode = "always"
	auditNever  auditMode = "never"
	// auditUsersOnly is for a route that programs call too often to audit. What they create is the record of their calls.
	auditUsersOnly auditMode = "users-only"
	// auditByService is for a route that starts a login. The customer service writes the entry, once it knows the user.
	auditByService auditMode = "by-service"
)

// auditMode returns the mode that the route sets. By default, changes and exports are audited.
func (g *gate) auditMode(method string) auditMode {
	isExport := method == http.MethodGet && slices.Contains(g.needs, access.Export)
	isChange := method != http.MethodGet && (g.personal || !g.needs.OnlyRead())
	switch {
	case g.audit != "":
		return g.audit
	case isExport || isChange:
		return auditAlways
	}
	return auditNever
}

func (g *gate) audits(method string, c caller) bool {
	mode := g.auditMode(method)
	return mode == auditAlways || mode == auditUsersOnly && c.Actor.Kind == access.User
}

// audited runs serve so that no change and no export goes unrecorded: one that cannot be recorded is refused.
func (s *server) audited(ctx context.Context, c caller, op *huma.Operation, in any, serve func() (any, error)) error {
	if !op.Metadata[gateKey].(*gate).audits(op.Method, c) {
		_, err := serve()
		return err
	}
	given := givenInputs(reflect.ValueOf(in))
	entry := newEntry(ctx, op, given)
	entry.Actor = c.Actor
	if op.Method == http.MethodGet { // Nothing of an export is sent before serve returns.
		if _, err := serve(); err != nil {
			return err
		}
		return s.CustomerCalls.Audit(ctx, c.Merchant.ID, entry)
	}

	lasting := context.WithoutCancel(ctx)
	if err := s.CustomerCalls.Audit(lasting, c.Merchant.ID, unconfirmed(entry, c, op, given)); err != nil {
		return err
	}
	out, err := serve()
	var unsettled error
	if err == nil {
		id, name := targetOf(out, aboutACustomer(op, given))
		entry.TargetID, entry.TargetName = cmp.Or(entry.TargetID, id), clipped(name, longestTargetName)
		unsettled = s.CustomerCalls.ConfirmAudit(lasting, c.Merchant.ID, entry)
	} else if wasRefused(err) {
		unsettled = s.CustomerCalls.WithdrawAudit(lasting, c.Merchant.ID, entry.ID)
	}
	if unsettled != nil {
		s.Log.WarnContext(ctx, "an audit entry stays unconfirmed", "action", entry.Action, "actor", c.Actor.ID, "error", unsettled)
	}
	return err
}

// wasRefused reports whether a change that failed was certainly not made. It may stand all the same if its caller hung
// up, or something broke halfway.
func wasRefused(err error) bool {
	cause := problem.From(err)
	return cause != nil && cause.Kind != problem.Internal && cause.Code != "not_confirmed" && problem.OutageIn(err) == nil
}

// newEntry describes a request, but for its actor.
func newEntry(ctx context.Context, op *huma.Operation, given map[string]reflect.Value) audit.Entry {
	entry := audit.Entry{ID: ident.New(), Action: op.OperationID, Address: addressOf(ctx).String()}
	for name, value := range given {
		switch {
		case name == "id":
			entry.TargetID = clipped(value.String(), longestTargetID)
		case slices.Contains(plainInputs, name):
			entry.Details = append(entry.Details, fmt.Sprintf("%s=%.200s", name, fmt.Sprint(reflect.Indirect(value))))
		default:
			entry.Details = append(entry.Details, name)
		}
	}
	slices.Sort(entry.Details)
	return entry
}

// unconfirmed returns an entry as it stands until the answer. What has no ID yet goes by the request's word for it.
func unconfirmed(entry audit.Entry, c caller, op *huma.Operation, given map[string]reflect.Value) audit.Entry {
	entry.Details = slices.Sorted(slices.Values(append(slices.Clone(entry.Details), audit.Unconfirmed)))
	text := func(name string) string {
		if value := reflect.Indirect(given[name]); value.Kind() == reflect.String {
			return value.String()
		}
		return ""
	}
	if text("phone") != "" {
		number, _ := c.phone(text("phone")) // The route refuses a bad one.
		entry.TargetName = phone.Mask(string(number))
	} else if entry.TargetID == "" && !aboutACustomer(op, given) {
		entry.TargetName = clipped(cmp.Or(text("name"), text("filename")), longestTargetName)
	}
	return entry
}

// clipped makes a text that nothing has checked yet fit its column.
func clipped(text string, most int) string {
	return fmt.Sprintf("%.*s", most, strings.ToValidUTF8(text, "\uFFFD"))
}

// aboutACustomer reports whether a request's names may be a customer's, as those of their files often are.
func aboutACustomer(op *huma.Operation, given map[string]reflect.Value) bool {
	return given["customer_id"].IsValid() || strings.HasPrefix(op.Path, prefix+"/customers/{id}")
}

// targetOf names the resource in an answer. A person goes by a masked number, since erasure does not reach this log.
func targetOf(out any, personal bool) (id, name string) {
	var answer struct {
		Body struct {
			ID, Name, Filename, Phone string
			CustomerID                string `json:"customer_id"`
		}
	}
	raw, _ := json.Marshal(out)
	_ = json.Unmarshal(raw, &answer) // An answer of another shape names nothing.
	if name = phone.Mask(answer.Body.Phone); !personal && answer.Body.CustomerID == "" {
		name = cmp.Or(name, answer.Body.Name, answer.Body.Filename)
	}
	return answer.Body.ID, name
}

// givenInputs returns the path, query and top-level body fields of a route's input that are set.
func givenInputs(in reflect.Value) map[string]reflect.Value {
	given := map[string]reflect.Value{}
	if in = reflect.Indirect(in); in.Kind() != reflect.Struct {
		return given
	}
	for _, field := range reflect.VisibleFields(in.Type()) {
		value := in.FieldByIndex(field.Index)
		name, _, _ := strings.Cut(cmp.Or(field.Tag.Get("path"), field.Tag.Get("query"), field.Tag.Get("json")), ",")
		if name != "" && !value.IsZero() {
			given[name] = value
		} else if field.Name == "Body" {
			maps.Copy(given, givenInputs(value))
		}
	}
	return given
}
