package phone_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
)

func TestParseAcceptsCommonFormats(t *testing.T) {
	for _, input := range []string{
		"13800138000", "+8613800138000", "+86 138-0013-8000", "008613800138000", "8613800138000", "(+86) 138 0013 8000",
		"１３８００１３８０００", "＋８６　13800138000", "13800138000.0", "13800138000.00", "'13800138000", "\t13800138000",
		"\u202d138\u00a00013\u00a08000\u202c", "138.0013.8000", "86-13800138000", "138–0013–8000",
	} {
		number, err := phone.Parse(input, "CN")
		require.NoError(t, err, input)
		require.EqualValues(t, "+8613800138000", number, input)
	}
}

func TestRegions(t *testing.T) {
	for _, c := range [][3]string{
		{"07400 123456", "GB", "+447400123456"},
		{"0044 7400 123456", "US", "+447400123456"},
		{"(202) 555-0123", "US", "+12025550123"},
		{"+8613800138000", "GB", "+8613800138000"},
	} {
		number, err := phone.Parse(c[0], c[1])
		require.NoError(t, err, c[0])
		require.EqualValues(t, c[2], number)
	}
}

func TestParseErrors(t *testing.T) {
	for input, want := range map[string]error{
		" ":                       phone.ErrMissing,
		"1.38E+10":                phone.ErrScientific,
		"1.3800138e10":            phone.ErrScientific,
		"1,38E+10":                phone.ErrScientific,
		"138****8000":             phone.ErrMasked,
		"138xxxx8000":             phone.ErrMasked,
		"*******8000":             phone.ErrMasked,
		"18400138000-1234":        phone.ErrExtension,
		"18400138000转1234":        phone.ErrExtension,
		"18400138000，1234":        phone.ErrExtension,
		"18400138000 ext. 12":     phone.ErrExtension,
		"010-62345678":            phone.ErrNotMobile,
		"1380013800":              phone.ErrInvalid,
		"138001380001":            phone.ErrInvalid,
		"1380013TUVW":             phone.ErrInvalid,
		"13800138000/13800138001": phone.ErrInvalid,
		"447400123456":            phone.ErrInvalid,
	} {
		_, err := phone.Parse(input, "CN")
		require.ErrorIs(t, err, want, input)
	}
}

func TestTheFastPathAgreesWithTheNumberingPlan(t *testing.T) {
	for prefix := 10000; prefix < 20000; prefix++ {
		plain, plainErr := phone.Parse(fmt.Sprintf("%d123456", prefix), "CN")
		spaced, spacedErr := phone.Parse(fmt.Sprintf("%d 123456", prefix), "CN")
		require.Equal(t, spaced, plain)
		require.Equal(t, spacedErr, plainErr)
	}
}

func TestMaskingSeesThroughSeparators(t *testing.T) {
	for _, gap := range []string{"/", " / ", "／", "_", ".", " - ", "·", ",", "，", "、", "|", "\\", "\t"} {
		require.Equal(t, "电话138"+gap+"****"+gap+"5678", phone.MaskTyped("电话138"+gap+"1234"+gap+"5678", "CN"))
	}
	require.Equal(t, "13,8**,**5,678", phone.MaskTyped("13,812,345,678", "CN"))
	require.Equal(t, "2026/12/25", phone.MaskTyped("2026/12/25", "DK"))
}

func TestMaskingWhatPeopleTyped(t *testing.T) {
	for _, c := range [][3]string{
		{"CN", "tel13800138000x，13900139000", "tel138****8000x，139****9000"},
		{"CN", "2026 138.0013.8000 12", "2026 138.****.8000 12"},
		{"CN", "订单 20261225001234，共 1380013.80 元", "订单 20261225001234，共 1380013.80 元"},
		{"CN", "1385555666613855556667", "138****6666138****6667"},
		{"CN", "电话+861385555666686138555566671390013900012", "电话+86138****666686138****6667139****900012"},
		{"CN", "１３８５５５５６６６６１３８５５５５６６６７", "１３８****６６６６１３８****６６６７"},
		{"CN", "订单 1385555666600000000001", "订单 1385555666600000000001"},
		{"US", "call (202) 555-0123", "call (20*) ***-0123"},
		{"GB", "07400 123456", "074** **3456"},
		{"DK", "2026-12-25", "2026-12-25"},
		{"DK", "2026-12-25T20:39:54.123Z", "2026-12-25T20:39:54.123Z"},
	} {
		require.Equal(t, c[2], phone.MaskTyped(c[1], c[0]))
	}
}
