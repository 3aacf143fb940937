package customerapi

import (
	"context"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/segment"
)

// Searching by parts would give a masked number away, a digit at a time.
var errPartOfPhone = problem.Define(problem.Forbidden, "whole_phone_required",
	"only those who may see phone numbers can search by a part of one; give the whole number", "无权查看手机号时不能按部分号码搜索，请输入完整号码")

type customerQuery struct {
	page.Request
	CustomerFilter
}

// CustomerFilter picks customers.
type CustomerFilter struct {
	Q       string      `query:"q" maxLength:"200" doc:"A part of the name in any letter case, a whole phone in any spelling, or 4 or more of its digits, which needs phones:read."`
	Phone   string      `query:"phone" doc:"In any spelling."`
	Tag     string      `query:"tag" maxLength:"200"`
	Segment rest.TextID `query:"segment_id"`
}

// customerSearch reads a filter, for a list, an export or a tagging. Possible is false if it contradicts itself.
func (h *handlers) customerSearch(ctx context.Context, c rest.Caller, in CustomerFilter) (search segment.Search, possible bool, err error) {
	search = segment.Search{Filter: directory.Filter{Tag: in.Tag}, Segment: in.Segment.Parse()}
	if search.Phone, err = c.ParseOptionalPhone(in.Phone); err != nil {
		return search, false, err
	}
	switch whole, err := c.ParseOptionalPhone(in.Q); {
	case err != nil:
		search.Text, search.Digits, search.Sight = strings.TrimSpace(in.Q), phone.Part(in.Q), phone.SightOf(ctx, in.Q)
	case search.Phone == "":
		search.Phone = whole
	case whole != "" && whole != search.Phone:
		return search, false, nil
	}
	if search.Digits != "" && !c.Scopes.Has(access.ReadPhones) {
		return search, false, errPartOfPhone.New().At("q")
	}
	return search, true, nil
}

func (h *handlers) listCustomers(ctx context.Context, c rest.Caller, in *customerQuery) (listed page.Of[directory.Customer], err error) {
	search, possible, err := h.customerSearch(ctx, c, in.CustomerFilter)
	if err != nil || !possible {
		return page.Whole(in.Request, listed.Items), err
	}
	if search.Phone != "" && search == (segment.Search{Filter: directory.Filter{Phone: search.Phone}}) && in.Cursor == "" {
		listed, err = h.Customer.PhoneBook.Find(ctx, c.Merchant.ID, search.Phone)
		return page.Whole(in.Request, listed.Items), err
	}
	count := func() (int, error) { return h.Customer.Segments.CountMatches(ctx, c.Merchant.ID, search) }
	if search.Text == "" && search.Segment == 0 { // The database's own indexes answer, with no column copy to load.
		count = func() (int, error) { return h.Customer.Directory.Count(ctx, c.Merchant.ID, search.Tag) }
		listed, err = h.Customer.Directory.List(ctx, c.Merchant.ID, search.Filter, in.Request)
	} else {
		listed, err = h.Customer.Segments.Find(ctx, c.Merchant.ID, search, in.Request)
	}
	if err == nil {
		err = listed.Count(count)
	}
	return listed, err
}
