package binding

import (
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var (
	errNoKind = problem.Define(problem.Invalid, "kind_required",
		"the provider does not say whether this is marketing, a notice or a code; choose one, since it decides who may be sent it",
		"服务商未说明此模板属于营销、通知还是验证码。请选择类型，它决定短信可以发给谁")
	errIsMarketing = problem.Define(problem.Invalid, "kind_differs",
		"the provider has this template as marketing, so its kind must be marketing here too", "此模板在服务商处为营销短信，类型须同为营销")
	errNotMarketing = problem.Define(problem.Invalid, "kind_differs",
		"the provider has approved this template as a notice or a code, so it cannot carry marketing", "此模板在服务商处为通知或验证码，不能用于营销")
	errOptsOut = problem.Define(problem.Invalid, "kind_differs",
		"the wording says %q, which on the mainland only marketing does, so its kind must be marketing", "内容含有 %q，国内只有营销短信带退订方式，类型须为营销")
)

func offersOptOut(filed provider.FiledTemplate) bool {
	return len(sms.FindOptOutInstructions(filed.Wording)) > 0
}

// suggestedKind returns the provider's kind, or else guesses. It only ever guesses marketing, since a wrong guess of
// another kind would reach people who have opted out.
func suggestedKind(filed provider.FiledTemplate) sms.Kind {
	if filed.Kind == "" && offersOptOut(filed) {
		return sms.Marketing
	}
	return filed.Kind
}

// checkKind checks that a kind agrees with the provider's, if the provider names one.
func checkKind(kind sms.Kind, filed provider.FiledTemplate) error {
	switch {
	case filed.Kind == sms.Marketing && kind != sms.Marketing:
		return errIsMarketing.New()
	case filed.Kind != "" && filed.Kind != sms.Marketing && kind == sms.Marketing && !offersOptOut(filed):
		return errNotMarketing.New()
	}
	return nil
}

// checkEnding refuses a new mainland binding whose wording offers an opt-out although its kind is not marketing. A sync
// skips this check, since it would stop notices that are already being sent.
func checkEnding(version store.Version, filed provider.FiledTemplate) error {
	if instruction := version.Wording().OfferedOptOut(); instruction != "" && filed.Kind == "" && !filed.Abroad {
		return errOptsOut.New(instruction)
	}
	return nil
}

// asFiled returns the version marked to be sent exactly as written, if only that makes it match the provider's text.
// Otherwise it returns the version unchanged.
func asFiled(version store.Version, filed provider.FiledTemplate) store.Version {
	marked := version
	marked.Verbatim = false
	marked.FiledFor = sms.Mainland
	if filed.Abroad {
		marked.FiledFor = sms.Abroad
	}
	if _, err := pairVariables(version, filed); err == nil {
		return version
	}
	if _, err := pairVariables(marked, filed); err == nil {
		return marked
	}
	return version
}

// versionFor is asFiled for a template that a person wrote. It changes nothing if the provider's text offers no
// opt-out, or on a shared channel, since a review must not change a merchant's text.
func versionFor(c store.Channel, version store.Version, filed provider.FiledTemplate) store.Version {
	if c.Shared() || !offersOptOut(filed) {
		return version
	}
	return asFiled(version, filed)
}
