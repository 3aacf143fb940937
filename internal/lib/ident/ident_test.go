package ident_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

func TestIDsGrowAndReadBack(t *testing.T) {
	var last ident.ID
	for range 10_000 {
		id := ident.New()
		require.Greater(t, id, last)
		require.Equal(t, id, ident.Parse(id.String()))
		last = id
	}
}

func TestInvalidTextParsesToNothing(t *testing.T) {
	for _, text := range []string{"", "0", "-5", "no such id", "zzzzzzzzzzzzzzzzzz"} {
		require.EqualValues(t, ident.Nothing, ident.Parse(text), text)
	}
}
