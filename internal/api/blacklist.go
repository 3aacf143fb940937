package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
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

// BlacklistImport is what became of a file of numbers to block.
type BlacklistImport struct {
	consent.Imported
	Rejects []BlacklistReject `json:"rejects" nullable:"false" doc:"The first 100."`
}

// BlacklistReject is a row that names no number.
type BlacklistReject struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

type blacklistFile struct {
	consent.ImportOptions
	Upload
}

type byPhone struct {
	Phone string `path:"phone" doc:"In any spelling."`
}

// ByNumber narrows a list to one number, or to those that end alike.
type ByNumber struct {
	OfPerson
	EndingIn
}

type listByNumber struct {
	page.Request
	ByNumber
}

func (s *server) numbersIn(ctx context.Context, c caller, in ByNumber) (number phone.Number, lastDigits string, err error) {
	if lastDigits, err = c.lastDigits(in.EndingIn); err == nil {
		number, err = s.numberOf(ctx, c, in.OfPerson)
	}
	return number, lastDigits, err
}

func (s *server) blacklistRoutes() {
	route(s, operation("POST /blacklist", "blacklist-number", "Blacklist a number", http.StatusCreated, access.WriteCustomers),
		func(ctx context.Context, c caller, in *withBody[NewBlacklistEntry]) (consent.Entry, error) {
			number, err := c.phone(in.Body.Phone)
			if err != nil {
				return consent.Entry{}, err
			}
			return s.Delivery.Consent.Block(ctx, c.Merchant.ID, number, in.Body.Scope, in.Body.Reason)
		})
	upload := operation("POST /blacklist/import", "blacklist-file-of-numbers", "Blacklist a file of numbers", http.StatusOK, access.WriteCustomers)
	upload.RejectUnknownQueryParameters = true // A misspelt scope must not block less than was meant.
	route(s, upload, s.importBlacklist)
	s.describeUpload(upload)
	route(s, operation("GET /blacklist", "list-blacklist", "List the blacklist", http.StatusOK, access.ReadCustomers), s.listBlacklist)
	rawRoute(s, s.exportOperation("GET /blacklist/export", "export-blacklist", "Export the blacklist", access.ReadCustomers, access.Export, access.ReadPhones), s.exportBlacklist)
	s.consentRecordRoutes()
	route(s, operation("DELETE /blacklist/{phone}", "take-number-off-blacklist", "Take a number off the blacklist", http.StatusOK, access.WriteCustomers),
		func(ctx context.Context, c caller, in *byPhone) (Unblocked, error) {
			number, err := c.phone(in.Phone)
			if err != nil {
				return Unblocked{}, err
			}
			return Unblocked{number}, s.Delivery.Consent.Unblock(ctx, c.Merchant.ID, number)
		})
}

func (s *server) listBlacklist(ctx context.Context, c caller, in *listByNumber) (page.Of[consent.Entry], error) {
	number, digits, err := s.numbersIn(ctx, c, in.ByNumber)
	if err != nil {
		return page.Of[consent.Entry]{}, err
	}
	return s.Delivery.Consent.Blacklist(ctx, c.Merchant.ID, consent.Filter{Phone: number, LastDigits: digits}, in.Request)
}

func (s *server) importBlacklist(ctx context.Context, c caller, in *blacklistFile) (BlacklistImport, error) {
	content, _, err := in.open()
	if err != nil {
		return BlacklistImport{}, err
	}
	done, err := s.Delivery.Consent.Import(ctx, c.Merchant.ID, c.Merchant.Region, c.Merchant.Encoding(), in.ImportOptions, content)
	return BlacklistImport{done, xslices.Map(done.Rejects, func(r consent.Reject) BlacklistReject {
		return BlacklistReject{Line: r.Line, Reason: r.Fault.Detail(languageOf(ctx))}
	})}, err
}
