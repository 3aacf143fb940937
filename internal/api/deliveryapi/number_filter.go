package deliveryapi

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var (
	errTwoPeople    = problem.Define(problem.Invalid, "phone_and_customer", "give a phone number or a customer, not both", "手机号和客户只能指定其一")
	errLastDigits   = problem.Define(problem.Invalid, "invalid_last_digits", "give the last 4 or more digits of the number", "请输入号码末尾的至少 4 位数字")
	errHiddenDigits = problem.Define(problem.Forbidden, "whole_phone_required",
		"give the last %d digits or the whole number; only those who may see phone numbers can search by more of one",
		"请输入后 %d 位或完整号码；无权查看手机号时不能按更多位数搜索")
)

// digitsShown is how many of its last digits a masked number shows.
const digitsShown = 4

// EndingIn narrows a list to the numbers that end in some digits.
type EndingIn struct {
	LastDigits string `query:"last_digits" maxLength:"32" doc:"What the number ends in: 4 digits, or with the scope phones:read more."`
}

// lastDigits returns "" if the input gives none.
func (in EndingIn) parse(c rest.Caller) (string, error) {
	switch digits := phone.Part(in.LastDigits); {
	case digits == "" && in.LastDigits != "":
		return "", errLastDigits.New().At("last_digits")
	case len(digits) > digitsShown && !c.Scopes.Has(access.ReadPhones):
		return "", errHiddenDigits.New(digitsShown).At("last_digits")
	default:
		return digits, nil
	}
}

// OfPerson narrows a list to one number. Someone who sees only masked numbers names it by its customer.
type OfPerson struct {
	Phone      string      `query:"phone" doc:"In any spelling."`
	CustomerID rest.TextID `query:"customer_id" doc:"Stands for that customer's phone."`
}

// numberOf returns "" if the input names nobody.
func (h *handlers) numberOf(ctx context.Context, c rest.Caller, in OfPerson) (phone.Number, error) {
	switch {
	case in.CustomerID == "":
		return c.ParseOptionalPhone(in.Phone)
	case in.Phone != "":
		return "", errTwoPeople.New().At("customer_id")
	}
	return h.CustomerCalls.PhoneOf(ctx, c.Merchant.ID, in.CustomerID.Parse())
}

// numberInBody is numberOf where an unknown customer is bad input.
func (h *handlers) numberInBody(ctx context.Context, c rest.Caller, in OfPerson) (phone.Number, error) {
	number, err := h.numberOf(ctx, c, in)
	if in.CustomerID != "" {
		err = problem.In("customer_id", err)
	}
	return number, err
}

// ByNumber narrows a list to one number, or to those that end alike.
type ByNumber struct {
	OfPerson
	EndingIn
}

func (h *handlers) numbersIn(ctx context.Context, c rest.Caller, in ByNumber) (number phone.Number, lastDigits string, err error) {
	if lastDigits, err = in.EndingIn.parse(c); err == nil {
		number, err = h.numberOf(ctx, c, in.OfPerson)
	}
	return number, lastDigits, err
}
