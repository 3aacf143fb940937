package tencent

import (
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

// codeTable classifies the error of a call and the code of each number in it, and says which codes of a
// receipt mean a dead or opted-out number. The misspelling is Tencent's.
var codeTable = smsapi.CodeTable{
	{Outcome: provider.Rejected, Fault: provider.Dead, Codes: `InvalidParameterValue.IncorrectPhoneNumber`},
	{Outcome: provider.Rejected, Fault: provider.OptedOut, Codes: `FailedOperation.PhoneNumberInBlacklist FailedOperation.PhoneNumberOnBlacklist`},
	{Outcome: provider.Rejected, Codes: `FailedOperation.PhoneNumberParseFail FailedOperation.ContainSensitiveWord
		InvalidParameterValue.ContentLengthLimit InvalidParameterValue.TemplateParameter* InvalidParameterValue.ProhibitedUseUrl*
		LimitExceeded.AppCountryOrRegionInBlacklist LimitExceeded.PhoneNumberCountLimit MissingParameter.EmptyPhoneNumberSet
		UnsupportedOperation.UnsuportedRegion UnsupportedOperation.UnsupportedRegion
		UnsupportedOperation.ContainDomesticAndInternationalPhoneNumber
		UnsupportedOperation.ChineseMainlandTemplateToGlobalPhone UnsupportedOperation.GlobalTemplateToChineseMainlandPhone`},
	// One country's quota must not hold the messages to the others.
	{Outcome: provider.Retry, Codes: `LimitExceeded.PhoneNumber* LimitExceeded.DeliveryFrequencyLimit LimitExceeded.AppCountryOrRegionDailyLimit`},
	// A ban on marketing, by the hour or the kind of account, must not hold codes and notices.
	{Outcome: provider.Unapproved, Codes: `FailedOperation.SignatureIncorrectOrUnapproved FailedOperation.MissingSignature
		FailedOperation.Template* FailedOperation.MarketingSendTimeConstraint
		UnauthorizedOperation.IndividualUserMarketingSmsPermissionDeny`},
	{Outcome: provider.NotTaken, Codes: `RequestLimitExceeded* LimitExceeded* AuthFailure* UnauthorizedOperation*
		FailedOperation.InsufficientBalanceInSmsPackage InvalidParameterValue.SdkAppIdNotExist InternalError.RequestTimeException
		InternalError.SigVerificationFail UnsupportedRegion InvalidAction NoSuchVersion IpInBlacklist IpNotInWhitelist`},
	// Any other fault of the caller may be the whole account's, so it is left to count against the breaker.
	{Outcome: provider.Refused, Codes: `InvalidParameter* MissingParameter* UnknownParameter UnsupportedOperation* RequestSizeLimitExceeded`},
}

// receipt returns nil for a status that is not final.
func (s *sender) receipt(status, code string) *provider.Receipt {
	if status != "SUCCESS" && status != "FAIL" {
		return nil
	}
	result, _ := codeTable.Classify(code)
	if status == "SUCCESS" {
		return &provider.Receipt{Delivered: true, Code: result.Code}
	}
	if slices.Contains(strings.Fields(s.config.DeadCodes), code) {
		result.Fault = provider.Dead
	}
	return &provider.Receipt{Code: result.Code, Fault: result.Fault}
}
