package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
)

// The widths of the audit log's columns.
const (
	maxTargetIDLength   = 64
	maxTargetNameLength = 255
)

// recordedInputs are the inputs whose values the audit log stores. Any other may be a secret or personal data, so only
// its name is stored.
var recordedInputs = []string{
	"role", "scopes", "scope", "enabled", "require_approval", "file_encoding", "format", "state", "tag", "dry_run", "type",
	"profile", "normal", "promotion", "settings", "to_version",
}

// NewAuditEntry returns an entry that has the request's action and address, and no actor or target yet.
func NewAuditEntry(ctx context.Context, op Op) audit.Entry {
	return audit.Entry{ID: ident.New(), Action: op.OperationID, Address: clientAddress(ctx).String()}
}

// inputValues holds a request's inputs, by their names in the API.
type inputValues map[string]reflect.Value

// givenInputs returns the path, query and top-level body fields of a route's input that are set.
func givenInputs(in reflect.Value) inputValues {
	given := inputValues{}
	in = reflect.Indirect(in)
	if in.Kind() != reflect.Struct {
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

// text returns "" if the input is absent or is not a string.
func (v inputValues) text(name string) string {
	if value := reflect.Indirect(v[name]); value.Kind() == reflect.String {
		return value.String()
	}
	return ""
}

func describeInputs(inputs inputValues) (targetID string, details []string) {
	for name, value := range inputs {
		switch {
		case name == "id":
			targetID = truncate(value.String(), maxTargetIDLength)
		case slices.Contains(recordedInputs, name):
			details = append(details, fmt.Sprintf("%s=%.200s", name, fmt.Sprint(reflect.Indirect(value))))
		default:
			details = append(details, name)
		}
	}
	slices.Sort(details)
	return targetID, details
}

// unconfirmedEntry returns the entry to store until the handler has returned. A target that has no ID yet is named as
// the request names it.
func unconfirmedEntry(entry audit.Entry, c Caller, inputs inputValues, aboutCustomer bool) audit.Entry {
	entry.Details = append(slices.Clone(entry.Details), audit.Unconfirmed)
	slices.Sort(entry.Details)
	if text := inputs.text("phone"); text != "" {
		number, _ := c.ParsePhone(text) // The handler refuses an invalid number.
		entry.TargetName = phone.Mask(string(number))
	} else if entry.TargetID == "" && !aboutCustomer {
		entry.TargetName = truncate(cmp.Or(inputs.text("name"), inputs.text("filename")), maxTargetNameLength)
	}
	return entry
}

// isAboutCustomer reports whether a name in the request may be a customer's, as the name of a customer's file often is.
func isAboutCustomer(op *Op, inputs inputValues) bool {
	return inputs["customer_id"].IsValid() || strings.HasPrefix(op.Path, Prefix+"/customers/{id}")
}

// targetOf returns the ID and the name of the resource in a response. A customer is named only by a masked number,
// since erasure does not reach the audit log.
func targetOf(out any, aboutCustomer bool) (id, name string) {
	var response struct {
		Body struct {
			ID, Name, Filename, Phone string
			CustomerID                string `json:"customer_id"`
		}
	}
	raw, _ := json.Marshal(out)
	_ = json.Unmarshal(raw, &response) // A response of another shape has no target.
	body := response.Body
	maskedPhone := phone.Mask(body.Phone)
	if aboutCustomer || body.CustomerID != "" {
		return body.ID, maskedPhone
	}
	return body.ID, cmp.Or(maskedPhone, body.Name, body.Filename)
}

// truncate makes unvalidated text fit a column.
func truncate(text string, maxLength int) string {
	return fmt.Sprintf("%.*s", maxLength, strings.ToValidUTF8(text, "\uFFFD"))
}
