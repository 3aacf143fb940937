package tencent

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

const (
	recordsPerPage, mostRecords = 50, 1000
	// skew is how far Tencent lets our clock differ from its own.
	skew = 5 * time.Minute
	// recordsKeptFor is short of Tencent's 72 hours, so that a call is never refused for its BeginTime.
	recordsKeptFor = 72*time.Hour - 2*skew
	longestCall    = 2 * time.Minute

	refused, delivered, inFlight, undelivered = "1", "2", "3", "4"
)

// record is one call to a number. RequestCode is what it was answered with, and StatusCode is the carrier's.
type record struct {
	SerialNo, RequestCode, StatusCode, Content string
	SendStatus                                 smsapi.Scalar
	SendTime                                   int64
}

// Find never returns Absent, since Tencent does not promise that its list is complete or up to date.
func (s *sender) Find(ctx context.Context, questions []provider.Question) (map[string]provider.Finding, error) {
	return smsapi.FindEach(ctx, questions, classes, s.find)
}

func (s *sender) find(ctx context.Context, q provider.Question) (*provider.Finding, error) {
	if time.Since(q.SentAt) > recordsKeptFor-skew {
		return nil, nil
	}
	records, whole, err := s.recordsAround(ctx, q.To, q.SentAt)
	if err != nil || !whole {
		return nil, err
	}
	if own := recordOf(q, records); own != nil {
		return s.findingOf(*own), nil
	}
	return nil, nil
}

// spanOf is when Tencent may have dated a call that was marked at a time, in Unix seconds.
func spanOf(at time.Time) (begin, end int64) {
	return at.Add(-skew).Unix(), at.Add(longestCall + skew).Unix()
}

// recordsAround lists the calls to a number around a time. The list is not complete if Tencent cuts it short, or the
// rate limit leaves no time to fetch it.
func (s *sender) recordsAround(ctx context.Context, number string, at time.Time) (records []record, whole bool, err error) {
	begin, end := spanOf(at)
	parameters := object{"SmsSdkAppId": s.config.AppID, "PhoneNumber": number, "BeginTime": begin, "Limit": recordsPerPage}
	if end < time.Now().Add(-skew).Unix() { // It must not lie in Tencent's future.
		parameters["EndTime"] = end
	}
	for offset := 0; offset < mostRecords && s.lookups.Wait(ctx) == nil; offset += recordsPerPage {
		var answered struct{ SendRecordSet []record }
		parameters["Offset"] = offset
		if err := s.ask(ctx, "DescribeSendRecordList", parameters, &answered); err != nil {
			return nil, false, err
		}
		records = append(records, answered.SendRecordSet...)
		if len(answered.SendRecordSet) < recordsPerPage {
			return records, true, nil
		}
	}
	return nil, false, nil
}

func (s *sender) findingOf(r record) *provider.Finding {
	finding := &provider.Finding{Outcome: provider.Accepted}
	switch answer, _ := classes.Of(r.RequestCode); {
	case r.SendStatus == inFlight:
	case r.SendStatus == delivered:
		finding.Receipt = s.receipt("SUCCESS", r.StatusCode)
	case r.SendStatus == undelivered:
		finding.Receipt = s.receipt("FAIL", r.StatusCode)
	case r.SendStatus == refused && answer.Outcome != provider.Unknown: // After a time-out of Tencent's own it may still have gone.
		finding.Receipt = s.receipt("FAIL", r.RequestCode)
	default:
		return nil
	}
	if r.SerialNo != "" {
		finding.References = []string{r.SerialNo}
	}
	return finding
}
