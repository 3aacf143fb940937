package token

import (
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"
)

func TestATokenIsValidForOnePurposeAndKeyUntilItExpires(t *testing.T) {
	now, signer := time.Unix(1_800_000_000, 0), NewSigner([]byte("secret"), "login")
	signed := signer.Sign("abc", now.Add(time.Minute))
	subject, until, ok := signer.Verify(signed, now)
	require.Equal(t, []any{"abc", now.Add(time.Minute), true}, []any{subject, until, ok})

	_, _, ok = signer.Verify(signed, now.Add(time.Minute))
	require.False(t, ok)
	unsigned, err := jwt.NewWithClaims(jwt.SigningMethodNone, jwt.MapClaims{"sub": "abc", "exp": until.Unix()}).SignedString(jwt.UnsafeAllowNoneSignatureType)
	require.NoError(t, err)
	_, _, ok = signer.Verify(unsigned, now)
	require.False(t, ok)

	plain, ok := signer.Unseal(signer.Seal("+8613800138000"))
	require.Equal(t, []any{"+8613800138000", true}, []any{plain, ok})
	for _, other := range []*Signer{NewSigner([]byte("secret"), "link"), NewSigner([]byte("other"), "login")} {
		_, _, verified := other.Verify(signed, now)
		_, unsealed := other.Unseal(signer.Seal("abc"))
		require.False(t, verified || unsealed)
	}
}
