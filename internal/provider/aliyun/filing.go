package aliyun

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

const maxFilingReasonLength = 200

var (
	// The values of RegisterStatus.
	filingStates = map[smsapi.Scalar]sms.FilingState{
		"-2": sms.FilingMissing, "-1": sms.FilingPending, "0": sms.FilingFailed, "1": sms.FilingUnproven, "2": sms.FilingLapsed, "3": sms.FilingGood,
	}
	// temporaryCode matches the errors that a later call may not get.
	temporaryCode = regexp.MustCompile(`^(?:Throttling|isp\.SYSTEM_ERROR|InternalError|ServiceUnavailable|SignatureNonceUsed|http_429|http_5|` + provider.Unreadable + `)`)
)

func (s *sender) Filing(ctx context.Context, signature string) (sms.Filing, error) {
	var parsed struct {
		SignIspRegisterDetailList []struct {
			OperatorCode          string
			RegisterStatus        smsapi.Scalar
			RegisterStatusReasons []struct{ ReasonDescList []string }
		}
	}
	err := s.query(ctx, "GetSmsSign", url.Values{"SignName": {signature}}, &parsed)
	if refusal, refused := errors.AsType[smsapi.APIError](err); refused && !temporaryCode.MatchString(string(refusal)) {
		return sms.UnknownFiling(string(refusal)), nil
	}
	if err != nil {
		return nil, err
	}
	filing := sms.UnknownFiling("")
	for _, detail := range parsed.SignIspRegisterDetailList {
		at := slices.IndexFunc(filing, func(c sms.CarrierFiling) bool { return c.Carrier == detail.OperatorCode })
		state, known := filingStates[detail.RegisterStatus]
		if at < 0 || !known {
			continue
		}
		var reasons []string
		for _, reason := range detail.RegisterStatusReasons {
			reasons = append(reasons, reason.ReasonDescList...)
		}
		filing[at].State = state
		filing[at].Reason = provider.Truncate(strings.Join(reasons, " "), maxFilingReasonLength)
	}
	return filing, nil
}
