package sms_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

func FuzzTemplate(f *testing.F) {
	f.Add("鸿雁商城", "${name}您好，${积分|0}分 ${NAME}", "张三", true)
	f.Add("Shop", "Hi ${a|${b}} $ {x} ${", "${a}", false)
	f.Add(" ", "${|}", "", true)
	f.Fuzz(func(t *testing.T, signature, body, value string, mainland bool) {
		template, err := parse(sms.Marketing, signature, body)
		if err != nil {
			require.NotNil(t, problem.From(err), "a template's fault must have a message: %v", err)
			return
		}
		to := sms.Recipient{Phone: "+14155550100", Values: slices.Repeat([]string{value}, len(template.Fields()))}
		if mainland {
			to.Phone = "+8613800138000"
		}
		text, parts, err := template.Render(to)
		if err != nil {
			require.Contains(t, []string{sms.ErrMissingVariable.Error(), sms.ErrTooLong.Error()}, problem.From(err).Code)
			return
		}
		require.Positive(t, parts)
		require.Contains(t, text, strings.TrimSpace(signature))
		if len(template.Fields()) > 0 {
			require.Contains(t, text, value, "a value is text, and never read as a placeholder")
		}
	})
}
