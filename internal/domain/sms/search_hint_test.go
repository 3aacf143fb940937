package sms_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

func TestASearchHintLeavesOutFixedText(t *testing.T) {
	wording, err := parse(sms.Marketing, "鸿雁", "${name}您好，您有${points}积分，满100减20")
	require.NoError(t, err)
	for wanted, hint := range map[string]string{"张三": "张三", "】张三您好": "张三", "有1002积分": "1002", "满100": ""} {
		require.Equal(t, hint, wording.SearchHint(wanted), wanted)
	}
}

func TestASearchHintLosesNoMatch(t *testing.T) {
	words := rapid.StringOfN(rapid.RuneFrom([]rune("aR好您，】")), 0, 3, -1)
	rapid.Check(t, func(t *rapid.T) {
		body := words.Draw(t, "head")
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"x", "y"}), 1, 3).Draw(t, "fields") {
			body += "${" + name + "|" + words.Draw(t, "default") + "}" + words.Draw(t, "words")
		}
		wording, err := parse(sms.Marketing, "好", body)
		require.NoError(t, err)
		to := sms.Recipient{
			Phone:  rapid.SampledFrom([]phone.Number{"+8613800138000", "+447400123456"}).Draw(t, "phone"),
			Values: rapid.SliceOfN(words, 2, 2).Draw(t, "values"),
		}
		text, _, err := wording.Render(to)
		require.NoError(t, err)
		characters := []rune(text)
		for start := range characters {
			for end := start + 1; end <= min(start+8, len(characters)); end++ {
				hint := wording.SearchHint(string(characters[start:end]))
				require.True(t, utf8.ValidString(hint) && slices.ContainsFunc(to.Values, func(value string) bool { return strings.Contains(value, hint) }),
					"%q in %q has the clue %q", string(characters[start:end]), text, hint)
			}
		}
	})
}
