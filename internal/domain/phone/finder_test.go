package phone_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
)

func TestAFinderKnowsANumberHoweverItIsWritten(t *testing.T) {
	finder := phone.NewFinder([]phone.Number{"+8613800138000", "+447911123456"})
	for text, found := range map[string]bool{
		"13800138000": true, "+86 138-0013-8000": true, "１３８００１３８０００": true, "13,800,138,000": true, "13900000000/13800138000": true,
		"王先生 13800138000（家）": true, "07911 123456": true, "13800138001": false, "1380013800": false, "": false,
	} {
		require.Equal(t, found, finder.Match(text), text)
	}
}
