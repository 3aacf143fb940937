package customerapi

import (
	"context"
	"fmt"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/segment"
)

// A search by a part of a number would reveal a masked number, one digit at a time.
var errPartialPhone = problem.Define(problem.Forbidden, "whole_phone_required",
	"only those who may see phone numbers can search by a part of one; give the whole number", "无权查看手机号时不能按部分号码搜索，请输入完整号码")

type listCustomersInput struct {
	page.Request
	CustomerFilter
}

// CustomerFilter selects customers.
type CustomerFilter struct {
	Q       string      `query:"q" maxLength:"200" doc:"A part of the name in any letter case, a whole phone in any spelling, or 4 or more of its digits, which needs phones:read."`
	Phone   string      `query:"phone" doc:"In any spelling."`
	Tag     string      `query:"tag" maxLength:"200"`
	Segment rest.TextID `query:"segment_id"`
}

// parseCustomerFilter returns the search for a list, an export or a tagging. satisfiable is false if the filter names two
// different phone numbers, and so matches nobody.
func parseCustomerFilter(ctx context.Context, c rest.Caller, in CustomerFilter) (search segment.Search, satisfiable bool, err error) {
	search = segment.Search{Filter: directory.Filter{Tag: in.Tag}, Segment: in.Segment.Parse()}
	search.Phone, err = c.ParseOptionalPhone(in.Phone)
	if err != nil {
		return search, false, err
	}
	numberInQ, notANumber := c.ParseOptionalPhone(in.Q)
	switch {
	case notANumber != nil:
		search.Text = strings.TrimSpace(in.Q)
		search.Digits = phone.Part(in.Q)
		search.Start = phone.TrunkStart(search.Digits, c.Merchant.Region)
		search.Mask = phone.SearchMaskFor(ctx, in.Q)
	case search.Phone == "":
		search.Phone = numberInQ
	case numberInQ != "" && numberInQ != search.Phone:
		return search, false, nil
	}
	if search.Digits != "" && !c.Scopes.Has(access.ReadPhones) {
		return search, false, errPartialPhone.New().At("q")
	}
	return search, true, nil
}

func (h *handlers) listCustomers(ctx context.Context, c rest.Caller, in *listCustomersInput) (page.Of[directory.Customer], error) {
	search, satisfiable, err := parseCustomerFilter(ctx, c, in.CustomerFilter)
	if err != nil {
		return page.Of[directory.Customer]{}, err
	}
	if !satisfiable {
		return page.Single[directory.Customer](in.Request, nil), nil
	}
	onlyByPhone := search.Phone != "" && search == segment.Search{Filter: directory.Filter{Phone: search.Phone}}
	if onlyByPhone && in.Cursor == "" {
		found, err := h.Customer.Lookup.Find(ctx, c.Merchant.ID, search.Phone)
		return page.Single(in.Request, found.Items), err
	}

	var listed page.Of[directory.Customer]
	var count func() (int, error)
	if search.Text == "" && search.Segment == 0 { // The database's indexes can answer, without loading the in-memory columns.
		listed, err = h.Customer.Directory.List(ctx, c.Merchant.ID, search.Filter, in.Request)
		count = func() (int, error) { return h.Customer.Directory.Count(ctx, c.Merchant.ID, search.Tag) }
	} else {
		listed, err = h.Customer.Segments.Find(ctx, c.Merchant.ID, search, in.Request)
		count = func() (int, error) { return h.Customer.Segments.CountMatches(ctx, c.Merchant.ID, search) }
	}
	if err != nil {
		return listed, fmt.Errorf("list customers: %w", err)
	}
	if err := listed.Count(count); err != nil {
		return listed, fmt.Errorf("count customers: %w", err)
	}
	return listed, nil
}

// matchingCustomers returns the phone numbers of the customers that a filter matches, in ascending pages.
func (h *handlers) matchingCustomers(ctx context.Context, c rest.Caller, in CustomerFilter) (directory.Pages, error) {
	search, satisfiable, err := parseCustomerFilter(ctx, c, in)
	if err != nil || !satisfiable {
		return directory.OnePage(nil), err
	}
	return h.Customer.Segments.Numbers(ctx, c.Merchant.ID, search)
}
