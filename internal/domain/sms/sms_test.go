package sms_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

const (
	mainland phone.Number = "+8613800138000"
	abroad   phone.Number = "+447400123456"
)

func TestRender(t *testing.T) {
	for _, c := range []struct {
		kind   sms.Kind
		body   string
		to     phone.Number
		values []string
		want   string
	}{
		{sms.Marketing, "${Name}您好，${ name }", mainland, []string{"张伟"}, "【Shop】张伟您好，张伟，拒收请回复R"},
		{sms.Marketing, "${name|会员}好，拒收请回复R", mainland, []string{""}, "【Shop】会员好，拒收请回复R"},
		{sms.Marketing, "Hi${name|}", abroad, nil, "[Shop] Hi Reply STOP to opt out"},
		{sms.Notice, "$5 {off} ${a}", abroad, []string{"${b}"}, "[Shop] $5 {off} ${b}"},
		{sms.Code, "${code}", mainland, []string{"0042"}, "【Shop】0042"},
	} {
		template, err := parse(c.kind, "Shop", c.body)
		require.NoError(t, err)
		text, _, err := template.Render(sms.Recipient{Phone: c.to, Values: c.values})
		require.NoError(t, err)
		require.Equal(t, c.want, text)
	}
}

func TestWhatCannotBeRendered(t *testing.T) {
	template, err := parse(sms.Notice, "Shop", "${a}")
	require.NoError(t, err)
	render := func(value string) error {
		_, _, err := template.Render(sms.Recipient{Phone: mainland, Values: []string{value}})
		return err
	}
	require.ErrorIs(t, render(""), sms.ErrMissingVariable)
	require.NoError(t, render(strings.Repeat("好", 494)))
	require.ErrorIs(t, render(strings.Repeat("好", 495)), sms.ErrTooLong)

	require.ErrorIs(t, render(strings.Repeat("a", 1<<20)), sms.ErrTooLong)

	for _, body := range []string{"您好${name", "您好${}", "您好${|x}", "您好${a ${b}"} {
		_, err := parse(sms.Notice, "Shop", body)
		require.ErrorContains(t, err, "body: the ${ at character 3", body)
	}
	_, err = parse(sms.Notice, "【Shop】", "x")
	require.ErrorContains(t, err, "signature")
}

func TestParts(t *testing.T) {
	for length, want := range map[int]int{70: 1, 71: 2, 134: 2, 135: 3, 500: 8} {
		require.Equal(t, want, sms.Parts(strings.Repeat("a", length), true), length)
	}
	for text, want := range map[string]int{
		strings.Repeat("a", 160):      1,
		strings.Repeat("a", 161):      2,
		strings.Repeat("]", 153):      3,
		strings.Repeat("😎", 35):       1,
		strings.Repeat("😎", 36):       2,
		strings.Repeat("😎", 67):       3,
		strings.Repeat("a", 70) + "`": 2,
	} {
		require.Equal(t, want, sms.Parts(text, false), text)
	}
}
