package field_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

func TestNumbersPrintAsTyped(t *testing.T) {
	for _, c := range []struct {
		typed, printed string
		value          float64
	}{
		{"500", "500", 500},
		{"500.0", "500", 500},
		{"12.50", "12.50", 12.5},
		{"4310.00", "4310.00", 4310},
		{"-0.5", "-0.5", -0.5},
		{".5", ".5", 0.5},
		{"￥1,234.50", "￥1,234.50", 1234.5},
		{"-$3", "-$3", -3},
		{"５００", "５００", 500},
		{"999999999999999", "999999999999999", 999999999999999},
	} {
		require.Equal(t, field.Number, field.Guess(c.typed), c.typed)
		printed, _ := field.Number.Read(c.typed)
		value, _ := field.Number.Measure(printed)
		assert.Equal(t, []any{c.printed, c.value}, []any{printed, value})
	}
}

func TestWhatOnlyLooksLikeANumberOrADateIsText(t *testing.T) {
	for _, typed := range []string{
		"00123", "1234567890123456", "+8613800138000", "1.38E+10", "1,23", "1.2.3", "5.", "-", "$", "NaN", "0x10", "12%",
		"2024-02-30", "2024-13-01", "2024-05-01 25:00", "01/02/2024", "2024-05",
	} {
		assert.Equal(t, field.Text, field.Guess(typed), typed)
	}
}

func TestDates(t *testing.T) {
	for typed, want := range map[string]string{
		"2024-05-01":                "2024-05-01",
		"2024/5/1":                  "2024-05-01",
		"2024.5.1":                  "2024-05-01",
		"2024年5月1日":                 "2024-05-01",
		"2024-05-01 00:00:00":       "2024-05-01",
		"2024/5/1 9:30":             "2024-05-01 09:30",
		"2024/5/1 1:30:05 PM":       "2024-05-01 13:30:05",
		"2024-05-01T23:30:00+08:00": "2024-05-01 23:30",
	} {
		stored, _ := field.Date.Read(typed)
		day, _ := field.Date.Measure(stored)
		assert.Equal(t, []any{want, 19844.0}, []any{stored, day}, typed)
	}
}

func FuzzWhatIsReadCanBeMeasured(f *testing.F) {
	for _, seed := range []string{"12.50", "￥1,234.0", "2024年5月1日 9:30", ".0", "-.0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		kind := field.Guess(typed)
		stored, fits := kind.Read(typed)
		require.True(t, fits)
		_, measured := kind.Measure(stored)
		require.True(t, measured || kind == field.Text, stored)
		if digits, ok := field.Digits(stored); ok {
			require.True(t, json.Valid([]byte(digits)), digits)
		}
	})
}
