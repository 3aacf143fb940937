package store

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Binding is the approval of one version of a template on one channel.
type Binding struct {
	Merchant         ident.Merchant
	Version, Channel ident.ID
	// ID is assigned when the binding is first saved.
	ID     ident.ID
	State  provider.Review
	Reason string
	// WithdrawnBy is set if the binding was approved and no longer is.
	WithdrawnBy Withdrawal
	// Approved and the fields below it describe the provider's own template, on a channel that is Templated.
	provider.Approved
	Wording string
	// Variables is the provider's name for each placeholder of the version, in order.
	Variables []string
	Abroad    bool
	Carriers  sms.Filing
	// Vouched is set while the approval rests on a person's statement, and the provider has not listed the template.
	Vouched   bool
	UpdatedAt time.Time
}

// Withdrawal is what ended an approval.
type Withdrawal string

// The withdrawals.
const (
	ByCall     Withdrawal = "call"
	ByList     Withdrawal = "list"
	ByReviewer Withdrawal = "reviewer"
)

var bindingColumns = []string{
	"merchant_id", "version_id", "channel_id", "id", "state", "reason", "signature", "code", "wording", "variables", "abroad", "updated_at",
	"carriers", "vouched", "withdrawn_by",
}

var selectBinding = "SELECT " + joined(bindingColumns) + " FROM bindings "

func bindingFields(b *Binding) []any {
	return []any{
		&b.Merchant, &b.Version, &b.Channel, &b.ID, &b.State, &b.Reason, &b.Signature, &b.Code, &b.Wording, db.JSON(&b.Variables), &b.Abroad, db.Time(&b.UpdatedAt),
		db.JSON(&b.Carriers), &b.Vouched, &b.WithdrawnBy,
	}
}

// SaveBinding stores a new or changed binding.
func SaveBinding(ctx context.Context, tx *db.Tx, b Binding) error {
	if err := Wake(ctx, tx, b.Merchant); err != nil {
		return err
	}
	b.ID = cmp.Or(b.ID, ident.New())
	return tx.QueueInsert(ctx, db.Insert{Table: "bindings", Columns: bindingColumns, Replace: bindingColumns[4:]}, bindingFields(&b)...)
}

// Bindings returns the bindings of one version.
func Bindings(ctx context.Context, q db.Querier, merchant ident.Merchant, version ident.ID) ([]Binding, error) {
	return db.All(ctx, q, bindingFields, selectBinding+"WHERE merchant_id = ? AND version_id = ? ORDER BY channel_id", merchant, version)
}

// DeclineBinding marks a binding as declined after its provider has refused it in a call, unless the binding has
// changed since it was read.
func DeclineBinding(ctx context.Context, tx *db.Tx, b Binding, code string, now time.Time) error {
	return tx.Queue(ctx, `UPDATE bindings SET state = ?, reason = ?, withdrawn_by = ?, updated_at = ?
		WHERE merchant_id = ? AND version_id = ? AND channel_id = ? AND updated_at = ?`,
		provider.Declined, code, ByCall, db.Millis(now), b.Merchant, b.Version, b.Channel, db.Millis(b.UpdatedAt))
}

// DeleteBinding removes a binding, if there is one.
func DeleteBinding(ctx context.Context, tx *db.Tx, merchant ident.Merchant, version, channel ident.ID) error {
	if err := Wake(ctx, tx, merchant); err != nil {
		return err
	}
	return tx.Queue(ctx, "DELETE FROM bindings WHERE merchant_id = ? AND version_id = ? AND channel_id = ?", merchant, version, channel)
}

// BindingDetail is a binding with its template version and its channel's details.
type BindingDetail struct {
	Binding
	Of Version
	// TemplateName is empty, and Newest 0, once the template is deleted.
	TemplateName string
	Newest       ident.ID
	ChannelName  string
	Templated    bool
	// Owner is the channel's owner.
	Owner ident.Merchant
}

var selectBindingDetail = "SELECT b." + strings.Join(bindingColumns, ", b.") + ", " + versionColumns + `,
	COALESCE(t.name, ''), COALESCE(t.version_id, 0), c.name, c.templated, c.merchant_id
	FROM bindings b JOIN channels c ON c.id = b.channel_id JOIN template_versions v ON v.id = b.version_id
	LEFT JOIN templates t ON t.merchant_id = b.merchant_id AND t.id = v.template_id
	WHERE NOT c.deleted `

var selectOwnBindingDetail = selectBindingDetail + "AND c.merchant_id = ? "

func bindingDetailFields(b *BindingDetail) []any {
	return slices.Concat(bindingFields(&b.Binding), versionFields(&b.Of), []any{&b.TemplateName, &b.Newest, &b.ChannelName, &b.Templated, &b.Owner})
}

// GetBindingDetail returns a binding on one of an owner's channels.
func GetBindingDetail(ctx context.Context, q db.Querier, owner ident.Merchant, id ident.ID) (BindingDetail, error) {
	return db.One(ctx, q, bindingDetailFields, selectOwnBindingDetail+"AND b.id = ?", owner, id)
}

// BindingsBefore returns the newest bindings on an owner's channels before an ID, in one state or for "" in any.
func BindingsBefore(ctx context.Context, q db.Querier, owner ident.Merchant, state provider.Review, before ident.ID, limit int) ([]BindingDetail, error) {
	return db.All(ctx, q, bindingDetailFields, selectOwnBindingDetail+"AND (b.state = ? OR ?) AND b.id < ? ORDER BY b.id DESC LIMIT ?", owner, state, state == "", before, limit)
}

// BindingsWithCodes returns the bindings on one of an owner's channels that name a provider's template.
func BindingsWithCodes(ctx context.Context, q db.Querier, owner ident.Merchant, channel ident.ID) ([]BindingDetail, error) {
	return db.All(ctx, q, bindingDetailFields, selectOwnBindingDetail+"AND c.id = ? AND b.code <> '' ORDER BY b.id", owner, channel)
}

// BindingsAtRisk returns every merchant's bindings in use that were withdrawn, that a carrier has turned down, or whose
// kind the first release may have guessed.
func BindingsAtRisk(ctx context.Context, q db.Querier) ([]BindingDetail, error) {
	return db.All(ctx, q, bindingDetailFields, selectBindingDetail+`AND c.enabled AND t.version_id = b.version_id
		AND (c.merchant_id = b.merchant_id OR EXISTS (SELECT 1 FROM grants g WHERE g.merchant_id = b.merchant_id AND g.channel_id = c.id))
		AND (b.withdrawn_by <> '' OR b.carriers LIKE '%"not_filed"%' OR b.carriers LIKE '%"failed"%' OR b.carriers LIKE '%"lapsed"%'
			OR v.verbatim AND v.kind <> ? AND b.code <> '') ORDER BY b.id`, sms.Marketing)
}
