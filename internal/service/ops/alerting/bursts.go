package alerting

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const (
	burstMinutes     = 5
	refusalThreshold = 100
	errorThreshold   = 10
)

var (
	textRefusals = alert.DefineText("%d requests were refused in %d minutes for coming too fast. Look for a program that repeats itself, or ask for higher limits.",
		"%[2]d 分钟内有 %[1]d 次请求因过于频繁被拒绝。请检查是否有程序在反复请求，或申请提高限额。")
	textUnauthenticated = alert.DefineText("%d requests with no valid key or login were refused in %d minutes for coming too fast. Somebody may be guessing, or using a revoked key.",
		"%[2]d 分钟内有 %[1]d 次未通过认证的请求因过于频繁被拒绝，可能有人在猜测凭据，或仍在使用已吊销的密钥。")
	textFailures = alert.DefineText("The node on %s logged %d errors in %d minutes. Its log has the causes.", "%s 上的节点在 %[3]d 分钟内记录了 %[2]d 条错误，原因见其日志。")
)

// RateLimiting watches the requests that one node refuses. The function take returns each merchant's refusals since its
// last call.
func RateLimiting(clock func() time.Time, take func() map[ident.Merchant]int64) alert.Watch {
	var recent window
	return func(context.Context) (conditions []alert.Condition, _ error) {
		for merchant, count := range recent.add(clock(), take()) {
			wording := textRefusals
			if merchant == Operator {
				wording = textUnauthenticated
			}
			if count >= refusalThreshold {
				conditions = append(conditions, alert.Condition{
					Merchant: merchant, Kind: alert.RateLimiting, Severity: alert.Warning, Text: wording.New(count, burstMinutes),
				})
			}
		}
		return conditions, nil
	}
}

// LoggedErrors watches one node's log. The function take returns the number of errors since its last call.
func LoggedErrors(clock func() time.Time, host string, take func() int64) alert.Watch {
	var recent window
	return func(context.Context) ([]alert.Condition, error) {
		count := recent.add(clock(), map[ident.Merchant]int64{Operator: take()})[Operator]
		if count < errorThreshold {
			return nil, nil
		}
		return []alert.Condition{{Kind: alert.LoggedErrors, Subject: host, Severity: alert.Critical, Text: textFailures.New(host, count, burstMinutes)}}, nil
	}
}

// window holds the samples of the last burstMinutes.
type window []sample

type sample struct {
	at     time.Time
	counts map[ident.Merchant]int64
}

// add appends a sample, drops the expired ones, and returns each merchant's sum.
func (w *window) add(now time.Time, counts map[ident.Merchant]int64) map[ident.Merchant]int64 {
	*w = append(slices.DeleteFunc(*w, func(s sample) bool { return now.Sub(s.at) >= burstMinutes*time.Minute }), sample{now, counts})
	sums := map[ident.Merchant]int64{}
	for _, s := range *w {
		for merchant, count := range s.counts {
			sums[merchant] += count
		}
	}
	return sums
}
