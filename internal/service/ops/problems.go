package ops

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const invalidSetting = "invalid_setting"

// Why a setting's value is refused.
var (
	errTooLong  = problem.Define(problem.Invalid, invalidSetting, "it is longer than %d bytes", "不得超过 %d 字节")
	errChoice   = problem.Define(problem.Invalid, invalidSetting, "%q is not one of %s", "%q 不是以下之一：%s")
	errDelays   = problem.Define(problem.Invalid, invalidSetting, "give at most %d delays", "最多填写 %d 个等待时间")
	errAddress  = problem.Define(problem.Invalid, invalidSetting, "it is not an http or https address", "须为 http 或 https 地址")
	errWhole    = problem.Define(problem.Invalid, invalidSetting, "%q is not a whole number from %d to %d", "%q 不是 %d 到 %d 之间的整数")
	errDuration = problem.Define(problem.Invalid, invalidSetting,
		"%q is not a duration from %s to %s; write it as 30s, 5m or 2h", "%q 不是 %s到 %s之间的时长；请写成 30s（秒）、5m（分钟）或 2h（小时）")
)

var (
	textHours   = problem.Define(problem.Invalid, invalidSetting, "%v hours", "%v 小时")
	textMinutes = problem.Define(problem.Invalid, invalidSetting, "%v minutes", "%v 分钟")
	textSeconds = problem.Define(problem.Invalid, invalidSetting, "%v seconds", "%v 秒")
)

// durationText puts a duration into words, in the largest unit of which it has more than one.
func durationText(d time.Duration) *problem.Problem {
	switch {
	case d > time.Hour:
		return textHours.New(d.Hours())
	case d > time.Minute:
		return textMinutes.New(d.Minutes())
	}
	return textSeconds.New(d.Seconds())
}
