package deliveryapi

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var (
	errPhoneAndCustomer = problem.Define(problem.Invalid, "phone_and_customer", "give a phone number or a customer, not both", "手机号和客户只能指定其一")
	errLastDigits       = problem.Define(problem.Invalid, "invalid_last_digits", "give the last 4 or more digits of the number", "请输入号码末尾的至少 4 位数字")
	errHiddenDigits     = problem.Define(problem.Forbidden, "whole_phone_required",
		"give the last %d digits or the whole number; only those who may see phone numbers can search by more of one",
		"请输入后 %d 位或完整号码；无权查看手机号时不能按更多位数搜索")
)

// unmaskedDigits is the number of final digits that a masked number shows.
const unmaskedDigits = 4

// LastDigitsFilter selects the phone numbers that end in some digits.
type LastDigitsFilter struct {
	LastDigits string `query:"last_digits" maxLength:"32" doc:"What the number ends in: 4 digits, or with the scope phones:read more."`
}

// parseDigits returns "" if the filter is empty.
func (in LastDigitsFilter) parseDigits(c rest.Caller) (string, error) {
	digits := phone.Part(in.LastDigits)
	if digits == "" && in.LastDigits != "" {
		return "", errLastDigits.New().At("last_digits")
	}
	if len(digits) > unmaskedDigits && !c.Scopes.Has(access.ReadPhones) {
		return "", errHiddenDigits.New(unmaskedDigits).At("last_digits")
	}
	return digits, nil
}

// PersonFilter selects one phone number. A caller who sees only masked numbers gives the customer's ID instead.
type PersonFilter struct {
	Phone      string      `query:"phone" doc:"In any spelling."`
	CustomerID rest.TextID `query:"customer_id" doc:"Stands for that customer's phone."`
}

// resolveNumber returns "" if the filter is empty.
func (h *handlers) resolveNumber(ctx context.Context, c rest.Caller, in PersonFilter) (phone.Number, error) {
	switch {
	case in.CustomerID == "":
		return c.ParseOptionalPhone(in.Phone)
	case in.Phone != "":
		return "", errPhoneAndCustomer.New().At("customer_id")
	}
	return h.CustomerCalls.PhoneOf(ctx, c.Merchant.ID, in.CustomerID.Parse())
}

// resolveNumberInBody is resolveNumber for a request body, in which an unknown customer is invalid input and not a 404.
func (h *handlers) resolveNumberInBody(ctx context.Context, c rest.Caller, in PersonFilter) (phone.Number, error) {
	number, err := h.resolveNumber(ctx, c, in)
	if in.CustomerID != "" {
		err = problem.In("customer_id", err)
	}
	return number, err
}

// NumberFilter selects one phone number, or the numbers that end in some digits.
type NumberFilter struct {
	PersonFilter
	LastDigitsFilter
}

func (h *handlers) parseNumberFilter(ctx context.Context, c rest.Caller, in NumberFilter) (number phone.Number, lastDigits string, err error) {
	lastDigits, err = in.parseDigits(c)
	if err != nil {
		return "", "", err
	}
	number, err = h.resolveNumber(ctx, c, in.PersonFilter)
	return number, lastDigits, err
}
