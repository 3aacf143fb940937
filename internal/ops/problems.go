package ops

import "github.com/hongyan-sms/hongyan/internal/problem"

const invalidSetting = "invalid_setting"

// Why a setting's value is refused.
var (
	errTooLong  = problem.Define(problem.Invalid, invalidSetting, "it is longer than %d bytes", "不得超过 %d 字节")
	errChoice   = problem.Define(problem.Invalid, invalidSetting, "%q is not one of %s", "%q 不是以下之一：%s")
	errDelays   = problem.Define(problem.Invalid, invalidSetting, "give at most %d delays", "最多填写 %d 个等待时间")
	errAddress  = problem.Define(problem.Invalid, invalidSetting, "it is not an http or https address", "须为 http 或 https 地址")
	errWhole    = problem.Define(problem.Invalid, invalidSetting, "%q is not a whole number from %d to %d", "%q 不是 %d 到 %d 之间的整数")
	errDuration = problem.Define(problem.Invalid, invalidSetting, "%q is not a duration from %s to %s", "%q 不是 %s 到 %s 之间的时长")
)
