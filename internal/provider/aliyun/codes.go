package aliyun

import (
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

const (
	// These prefixes mark Aliyun's own codes, for a fault of the caller and of the platform. A carrier's code has
	// neither.
	callerPrefix, platformPrefix = "isv.", "isp."

	missingValue = "isv.TEMPLATE_MISSING_PARAMETERS"
)

// codeTable classifies the codes of calls, and gives the number faults in reports and lookups.
var codeTable = smsapi.CodeTable{
	{Outcome: provider.Rejected, Fault: provider.OptedOut, Codes: withOptionalPrefix(`CUSTOMER_REFUSED BLACK_KEY_CONTROL_LIMIT USER_REJECT MOBILE_IN_BLACK`)},
	{Outcome: provider.Rejected, Fault: provider.Dead, Codes: withOptionalPrefix(`MOBILE_NUMBER_ILLEGAL INVALID_NUMBER MOBILE_NOT_ON_SERVICE
		MOBILE_ACCOUNT_ABNORMAL`)},
	{Outcome: provider.Rejected, Codes: withOptionalPrefix(`DOMESTIC_NUMBER_NOT_SUPPORTED MOBILE_COUNT_OVER_LIMIT SMS_TEST_NUMBER_LIMIT
		INVALID_PARAMETERS INVALID_JSON_PARAM PARAM_LENGTH_LIMIT PARAM_NOT_SUPPORT_URL SMS_CONTENT_ILLEGAL TEMPLATE_PARAMS_ILLEGAL`)},
	{Outcome: provider.Retry, Codes: withOptionalPrefix(`BUSINESS_LIMIT_CONTROL`)},
	{Outcome: provider.Unapproved, Codes: withOptionalPrefix(`SMS_SIGN* SIGN_STATE_ILLEGAL SIGN_NAME_ILLEGAL SMS_TEMPLATE_ILLEGAL
		SMS_TEST_SIGN_TEMPLATE_LIMIT EXTEND_CODE_ERROR TEMPLATE_MISSING_PARAMETERS`)},
	{Outcome: provider.NotTaken, Codes: withOptionalPrefix(`DAY_LIMIT_CONTROL MONTH_LIMIT_CONTROL AMOUNT_NOT_ENOUGH OUT_OF_SERVICE ACCOUNT_*
		SECURITY_FROZEN_ACCOUNT PRODUCT_UN_SUBSCRIPT PRODUCT_UNSUBSCRIBE FUNCTION_NOT_OPENED DENY_IP_RANGE Forbidden*`)},
	{Outcome: provider.NotTaken, Codes: `Throttling* isp.RAM_PERMISSION_DENY InvalidAccessKeyId* SignatureDoesNotMatch IncompleteSignature
		InvalidTimeStamp*`},
	// A used nonce means that something on the way repeated the call, and its first copy may have been taken.
	{Outcome: provider.Unknown, Codes: `isp.* InternalError ServiceUnavailable SignatureNonceUsed`},
	// Any other fault of the caller may be the whole account's, so it is left to count against the breaker.
	{Outcome: provider.Refused, Codes: `isv.*`},
}

// onlyReported are the listed codes that come from carriers, and so never refuse a call.
var onlyReported = strings.Fields(`USER_REJECT MOBILE_IN_BLACK INVALID_NUMBER MOBILE_NOT_ON_SERVICE MOBILE_ACCOUNT_ABNORMAL`)

// withOptionalPrefix lists codes with and without the caller's prefix, which Aliyun does not always write.
func withOptionalPrefix(codes string) string {
	return codes + " " + callerPrefix + strings.Join(strings.Fields(codes), " "+callerPrefix)
}

func withoutPrefix(code string) string {
	return strings.TrimPrefix(strings.TrimPrefix(code, callerPrefix), platformPrefix)
}

// receipt returns nil for a report that is not final.
func receipt(delivered bool, code string) *provider.Receipt {
	switch {
	case code == "REQUEST_SUCCESS":
		return nil
	case delivered:
		return &provider.Receipt{Delivered: true, Code: smsapi.SafeCode(code)}
	}
	result, listed := codeTable.Classify(code)
	return &provider.Receipt{Code: result.Code, Fault: result.Fault, MayEcho: listed && !slices.Contains(onlyReported, code)}
}
