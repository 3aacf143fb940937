package flow

import (
	"fmt"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/limit"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	refusalInEnglish = "too many %[1]s: the limit is %[2]d %[3]s; try again in %[4]s"
	refusalInChinese = "%[1]s过多：%[3]s最多 %[2]d 次，请 %[4]s后再试"
)

var (
	errRequests = problem.Define(problem.TooMany, "rate_limited", refusalInEnglish, refusalInChinese)
	errNumber   = problem.Define(problem.TooMany, "phone_rate_limited", refusalInEnglish, refusalInChinese)
)

// phrase is a part of a refusal's text. It is a Problem so that it is rendered in the language of the text around it.
type phrase = problem.Problem

var (
	fromAddress     = &phrase{English: "requests from one IP address", Chinese: "同一 IP 地址的请求"}
	fromKey         = &phrase{English: "requests by one key or user", Chinese: "同一密钥或用户的请求"}
	fromMerchant    = &phrase{English: "requests by one merchant", Chinese: "同一商户的请求"}
	aboutLogins     = &phrase{English: "requests about a login", Chinese: "登录相关的请求"}
	exports         = &phrase{English: "exports by one merchant", Chinese: "同一商户的导出"}
	audienceQueries = &phrase{English: "audience queries by one merchant", Chinese: "同一商户的人群查询"}
	newCampaigns    = &phrase{English: "new campaigns by one merchant", Chinese: "同一商户新建的活动"}
	codes           = &phrase{English: "codes to one number", Chinese: "发往同一号码的验证码"}
	allCodes        = &phrase{English: "codes to one number from all merchants", Chinese: "所有商户发往同一号码的验证码"}
	notices         = &phrase{English: "single messages to one number", Chinese: "发往同一号码的单条短信"}

	spans = map[time.Duration]*phrase{
		time.Minute: {English: "a minute", Chinese: "每分钟"},
		time.Hour:   {English: "an hour", Chinese: "每小时"},
		day:         {English: "in 24 hours", Chinese: "24 小时内"},
	}
)

func refuse(as *problem.Definition, counted *phrase, full limit.Window, wait time.Duration) error {
	return as.New(counted, full.Limit, spans[full.Span], roundedUp(wait)).After(wait)
}

func roundedUp(wait time.Duration) *phrase {
	amount, english, chinese := wait.Seconds(), "s", "秒"
	switch {
	case wait > 2*time.Hour:
		amount, english, chinese = wait.Hours(), "h", "小时"
	case wait > 2*time.Minute:
		amount, english, chinese = wait.Minutes(), "min", "分钟"
	}
	whole := int(math.Ceil(amount))
	return &phrase{English: fmt.Sprintf("%d %s", whole, english), Chinese: fmt.Sprintf("%d %s", whole, chinese)}
}
