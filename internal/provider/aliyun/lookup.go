package aliyun

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

const (
	pageSize        = 50
	detailRetention = 30 * 24 * time.Hour
	// maxTimeDifference is how far Aliyun's time for a message may lie from ours: the call's duration plus clock skew.
	maxTimeDifference = 15 * time.Minute

	inFlight, failed, delivered = "1", "2", "3"
)

var beijing = time.FixedZone("Beijing", 8*60*60)

type detail struct {
	OutID      smsapi.Scalar `json:"OutId"`
	SendStatus smsapi.Scalar
	ErrCode    smsapi.Scalar
}

// Find never returns Absent, since Aliyun does not promise that its list is complete.
func (s *sender) Find(ctx context.Context, lookups []provider.Lookup) (map[string]provider.LookupResult, error) {
	return smsapi.FindEach(ctx, lookups, codeTable, s.find)
}

func (s *sender) find(ctx context.Context, q provider.Lookup) (*provider.LookupResult, error) {
	if q.Label == "" {
		return nil, nil
	}
	for _, day := range daysOf(q.SentAt, time.Now()) {
		details, err := s.details(ctx, q.To, day)
		if err != nil {
			return nil, err
		}
		details = slices.DeleteFunc(details, func(d detail) bool { return string(d.OutID) != outID(q.Label, q.To) })
		if finding := lookupResultOf(withoutEarlierRefusals(details, q.OtherAttempts, day)); finding != nil {
			return finding, nil
		}
	}
	return nil, nil
}

// daysOf lists the days under which Aliyun may have filed a message, the likeliest first.
func daysOf(sentAt, now time.Time) (days []string) {
	name := func(at time.Time) string { return at.In(beijing).Format("20060102") }
	for _, at := range []time.Time{sentAt, sentAt.Add(maxTimeDifference), sentAt.Add(-maxTimeDifference)} {
		if day := name(at); name(now.Add(-detailRetention)) < day && day <= name(now) && !slices.Contains(days, day) {
			days = append(days, day)
		}
	}
	return days
}

func (s *sender) details(ctx context.Context, number, day string) ([]detail, error) {
	return smsapi.AllPages(func(page int) ([]detail, bool, error) {
		var parsed struct {
			TotalCount        smsapi.Scalar
			SmsSendDetailDTOs struct{ SmsSendDetailDTO []detail }
		}
		err := s.query(ctx, "QuerySendDetails", url.Values{
			"PhoneNumber": {fromE164(number)}, "SendDate": {day}, "PageSize": {strconv.Itoa(pageSize)}, "CurrentPage": {strconv.Itoa(page + 1)},
		}, &parsed)
		details := parsed.SmsSendDetailDTOs.SmsSendDetailDTO
		return details, isLast(page, len(details), parsed.TotalCount), err
	})
}

func isLast(page, items int, totalCount smsapi.Scalar) bool {
	if total, err := strconv.Atoi(string(totalCount)); err == nil && items > 0 {
		return (page+1)*pageSize >= total
	}
	return items < pageSize
}

// withoutEarlierRefusals removes one failed row for each earlier attempt of that day that was refused with the row's
// code. Aliyun may list such a call, and it says nothing about the attempt that is being looked up.
func withoutEarlierRefusals(details []detail, earlier []provider.Attempt, day string) []detail {
	for _, attempt := range earlier {
		at := slices.IndexFunc(details, func(d detail) bool {
			return d.SendStatus == failed && withoutPrefix(string(d.ErrCode)) == withoutPrefix(attempt.Code)
		})
		if at >= 0 && slices.Contains(daysOf(attempt.At, time.Now()), day) {
			details = slices.Delete(details, at, at+1)
		}
	}
	return details
}

// lookupResultOf combines all attempts under one OutId. A message is undelivered only if no attempt arrived or still
// may.
func lookupResultOf(details []detail) *provider.LookupResult {
	codes := map[smsapi.Scalar]string{}
	for _, d := range details {
		if cached, _ := codeTable.Classify(codes[d.SendStatus]); cached.Fault != provider.OptedOut {
			codes[d.SendStatus] = string(d.ErrCode)
		}
	}
	for _, status := range []smsapi.Scalar{delivered, inFlight, failed} {
		code, listed := codes[status]
		if !listed {
			continue
		}
		if status == inFlight {
			return &provider.LookupResult{Outcome: provider.Accepted}
		}
		return &provider.LookupResult{Outcome: provider.Accepted, Receipt: receipt(status == delivered, code)}
	}
	return nil
}
