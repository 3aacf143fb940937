package token

import (
	"crypto/hmac"
	"crypto/sha256"
)

// Digest is a keyed hash, for a value that is short enough to be guessed from a plain one.
func (m *Signer) Digest(value string) []byte {
	mac := hmac.New(sha256.New, m.signing)
	mac.Write([]byte("digest\x00" + value)) // No JWT begins so.
	return mac.Sum(nil)
}
