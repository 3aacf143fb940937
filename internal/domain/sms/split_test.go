package sms_test

import (
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

func TestSplitKeepsPairsWhole(t *testing.T) {
	alphabet, parts := sms.Split(strings.Repeat("]", 153), false)
	require.Equal(t, sms.GSM, alphabet)
	require.Equal(t, []string{strings.Repeat("]", 76), strings.Repeat("]", 76), "]"}, parts)

	alphabet, parts = sms.Split(strings.Repeat("😎", 36), false)
	require.Equal(t, sms.UCS2, alphabet)
	require.Equal(t, []string{strings.Repeat("😎", 33), strings.Repeat("😎", 3)}, parts)

	alphabet, _ = sms.Split("plain", true)
	require.Equal(t, sms.UCS2, alphabet)
}

func TestEveryPartFitsAndIsBilled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.SampledFrom([]string{"a@é", "a€]", "a好😎"}).Draw(t, "letters")
		text := rapid.StringOfN(rapid.RuneFrom([]rune(letters)), rapid.IntRange(0, 400).Draw(t, "least"), 400, -1).Draw(t, "text")
		mainland := rapid.Bool().Draw(t, "mainland")
		alphabet, parts := sms.Split(text, mainland)
		require.Len(t, parts, sms.Parts(text, mainland))
		require.Equal(t, text, strings.Join(parts, ""))
		room := 140 * 8
		if len(parts) > 1 {
			room -= 6 * 8
		}
		for _, part := range parts {
			require.True(t, utf8.ValidString(part))
			bits := 16 * len(utf16.Encode([]rune(part)))
			if alphabet == sms.GSM {
				bits = 7 * len(sms.EncodeGSM(part))
				require.Equal(t, part, sms.DecodeGSM(sms.EncodeGSM(part)))
			}
			require.LessOrEqual(t, bits, room)
		}
	})
}

func TestGSMCodes(t *testing.T) {
	require.Equal(t, []byte("\x00\x02\x11Az\x7f\x1b\x65\x1b\x3e?"), sms.EncodeGSM("@$_Azà€]好"))
	require.Equal(t, "A?", sms.DecodeGSM([]byte("\x1bA\x80\x1b")))
	alphabet, _ := sms.Split("\x1b", false)
	require.Equal(t, sms.UCS2, alphabet, "the escape is no character")
}
