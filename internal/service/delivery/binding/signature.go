package binding

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

var (
	errNoSignature = problem.Define(problem.Invalid, "signature_not_filed", "the provider lists no signature %q", "服务商处没有签名 %q")
	errOtherUse    = problem.Define(problem.Invalid, "signature_for_other_use",
		"the provider has the signature %q only for codes, or only for numbers abroad; file it for this use too",
		"签名 %q 在服务商处仅适用于验证码或国际/港澳台短信，请为此用途另行申请")

	bestFirst = []provider.Review{provider.Passed, provider.InReview, provider.Declined}
)

// signatureFor returns the signature with a name that may be used for a template. Of several, it returns the one that
// is closest to approval.
func signatureFor(catalogue provider.Catalogue, name string, filed provider.FiledTemplate) (provider.FiledSignature, error) {
	named := slices.DeleteFunc(slices.Clone(catalogue.Signatures), func(s provider.FiledSignature) bool { return s.Name != name })
	serving := slices.DeleteFunc(slices.Clone(named), func(s provider.FiledSignature) bool { return !serves(s.OnlyFor, filed) })
	switch {
	case len(named) == 0:
		return provider.FiledSignature{}, errNoSignature.New(name)
	case len(serving) == 0 && !filed.Abroad:
		return provider.FiledSignature{}, errOtherUse.New(name)
		// No provider documents that a mainland signature is invalid abroad, so its answer to a call decides.
	case len(serving) == 0:
		serving = named
	}
	return slices.MinFunc(serving, func(a, b provider.FiledSignature) int {
		return cmp.Compare(slices.Index(bestFirst, a.State), slices.Index(bestFirst, b.State))
	}), nil
}

func serves(use provider.Use, filed provider.FiledTemplate) bool {
	switch use {
	case provider.ForCodes:
		return filed.Kind != sms.Notice && filed.Kind != sms.Marketing
	case provider.ForMainland:
		return !filed.Abroad
	case provider.ForAbroad:
		return filed.Abroad
	default:
		return true
	}
}
