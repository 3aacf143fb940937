package deliveryapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// NewBlacklistEntry is a number to block.
type NewBlacklistEntry struct {
	Phone  string       `json:"phone" doc:"In any spelling."`
	Reason string       `json:"reason,omitempty" maxLength:"500"`
	Scope  policy.Scope `json:"scope,omitempty" enum:"marketing,all" doc:"marketing by default. all also blocks notices and codes. An entry that is there already only ever widens."`
}

// Unblocked is a number that is no longer on the blacklist.
type Unblocked struct {
	Phone phone.Number `json:"phone"`
}

// BlacklistImport is the result of importing a file of numbers to block.
type BlacklistImport struct {
	consent.Imported
	Rejects []BlacklistReject `json:"rejects" nullable:"false" doc:"The first 100."`
}

// BlacklistReject is a row that names no number.
type BlacklistReject struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

type importBlacklistInput struct {
	consent.ImportOptions
	rest.Upload
}

type phoneInput struct {
	Phone string `path:"phone" doc:"In any spelling."`
}

type listBlacklistInput struct {
	page.Request
	NumberFilter
}

func (h *handlers) blacklistRoutes() {
	rest.Route(h.router, rest.Operation("POST /blacklist", "blacklist-number", "Blacklist a number", http.StatusCreated, access.WriteCustomers),
		h.blockNumber)
	upload := rest.Operation("POST /blacklist/import", "blacklist-file-of-numbers", "Blacklist a file of numbers", http.StatusOK, access.WriteCustomers)
	upload.RejectUnknownQueryParameters = true // A misspelt scope must not block fewer messages than were meant.
	rest.Route(h.router, upload, h.importBlacklist)
	h.router.DescribeUpload(upload)
	rest.Route(h.router, rest.Operation("GET /blacklist", "list-blacklist", "List the blacklist", http.StatusOK, access.ReadCustomers),
		h.listBlacklist)
	rest.RawRoute(h.router, h.router.ExportOperation("GET /blacklist/export", "export-blacklist", "Export the blacklist",
		access.ReadCustomers, access.Export, access.ReadPhones),
		h.exportBlacklist)
	rest.Route(h.router, rest.Operation("DELETE /blacklist/{phone}", "take-number-off-blacklist", "Take a number off the blacklist",
		http.StatusOK, access.WriteCustomers),
		h.unblockNumber)
}

func (h *handlers) blockNumber(ctx context.Context, c rest.Caller, in *rest.WithBody[NewBlacklistEntry]) (consent.Entry, error) {
	number, err := c.ParsePhone(in.Body.Phone)
	if err != nil {
		return consent.Entry{}, err
	}
	return h.Delivery.Consent.Block(ctx, c.Merchant.ID, number, in.Body.Scope, in.Body.Reason)
}

func (h *handlers) unblockNumber(ctx context.Context, c rest.Caller, in *phoneInput) (Unblocked, error) {
	number, err := c.ParsePhone(in.Phone)
	if err != nil {
		return Unblocked{}, err
	}
	if err := h.Delivery.Consent.Unblock(ctx, c.Merchant.ID, number); err != nil {
		return Unblocked{}, err
	}
	return Unblocked{number}, nil
}

func (h *handlers) listBlacklist(ctx context.Context, c rest.Caller, in *listBlacklistInput) (page.Of[consent.Entry], error) {
	number, digits, err := h.parseNumberFilter(ctx, c, in.NumberFilter)
	if err != nil {
		return page.Of[consent.Entry]{}, err
	}
	return h.Delivery.Consent.Blacklist(ctx, c.Merchant.ID, consent.Filter{Phone: number, LastDigits: digits}, in.Request)
}

func (h *handlers) importBlacklist(ctx context.Context, c rest.Caller, in *importBlacklistInput) (BlacklistImport, error) {
	content, _, err := in.Open()
	if err != nil {
		return BlacklistImport{}, err
	}
	done, err := h.Delivery.Consent.Import(ctx, c.Merchant.ID, c.Merchant.Region, c.Merchant.Encoding(), in.ImportOptions, content)
	return BlacklistImport{done, xslices.Map(done.Rejects, func(r sheet.RejectedRow) BlacklistReject {
		return BlacklistReject{Line: r.Line, Reason: r.Reason.Detail(rest.LanguageOf(ctx))}
	})}, err
}
