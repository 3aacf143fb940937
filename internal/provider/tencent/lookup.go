package tencent

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

const (
	recordsPerPage, maxRecords = 50, 1000
	// maxClockSkew is how far Tencent lets our clock differ from its own.
	maxClockSkew = 5 * time.Minute
	// recordRetention is short of Tencent's 72 hours, so that a call is never refused for its BeginTime.
	recordRetention = 72*time.Hour - 2*maxClockSkew
	maxCallDuration = 2 * time.Minute

	refused, delivered, inFlight, undelivered = "1", "2", "3", "4"
)

// record is one call to a number. RequestCode is what it was answered with, and StatusCode is the carrier's.
type record struct {
	SerialNo, RequestCode, StatusCode, Content string
	SendStatus                                 smsapi.Scalar
	SendTime                                   int64
}

// Find never returns Absent, since Tencent does not promise that its list is complete or up to date.
func (s *sender) Find(ctx context.Context, lookups []provider.Lookup) (map[string]provider.LookupResult, error) {
	return smsapi.FindEach(ctx, lookups, codeTable, s.find)
}

func (s *sender) find(ctx context.Context, q provider.Lookup) (*provider.LookupResult, error) {
	if time.Since(q.SentAt) > recordRetention-maxClockSkew {
		return nil, nil
	}
	records, complete, err := s.recordsAround(ctx, q.To, q.SentAt)
	if err != nil || !complete {
		return nil, err
	}
	if own := recordOf(q, records); own != nil {
		return s.lookupResultOf(*own), nil
	}
	return nil, nil
}

// spanOf is when Tencent may have dated a call that was marked at a time, in Unix seconds.
func spanOf(at time.Time) (begin, end int64) {
	return at.Add(-maxClockSkew).Unix(), at.Add(maxCallDuration + maxClockSkew).Unix()
}

// recordsAround lists the calls to a number around a time. The list is not complete if Tencent cuts it short, or the
// rate limit leaves no time to fetch it.
func (s *sender) recordsAround(ctx context.Context, number string, at time.Time) (records []record, complete bool, err error) {
	begin, end := spanOf(at)
	parameters := object{"SmsSdkAppId": s.config.AppID, "PhoneNumber": number, "BeginTime": begin, "Limit": recordsPerPage}
	if end < time.Now().Add(-maxClockSkew).Unix() { // It must not lie in Tencent's future.
		parameters["EndTime"] = end
	}
	for offset := 0; offset < maxRecords && s.lookups.Wait(ctx) == nil; offset += recordsPerPage {
		var parsed struct{ SendRecordSet []record }
		parameters["Offset"] = offset
		if err := s.query(ctx, "DescribeSendRecordList", parameters, &parsed); err != nil {
			return nil, false, err
		}
		records = append(records, parsed.SendRecordSet...)
		if len(parsed.SendRecordSet) < recordsPerPage {
			return records, true, nil
		}
	}
	return nil, false, nil
}

func (s *sender) lookupResultOf(r record) *provider.LookupResult {
	finding := &provider.LookupResult{Outcome: provider.Accepted}
	switch answer, _ := codeTable.Classify(r.RequestCode); {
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
