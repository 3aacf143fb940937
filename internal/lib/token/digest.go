package token

import (
	"crypto/hmac"
	"crypto/sha256"
)

// Digest returns a keyed hash, for values so short that an unkeyed hash could be reversed by brute force.
func (s *Signer) Digest(value string) []byte {
	mac := hmac.New(sha256.New, s.signing)
	mac.Write([]byte("digest\x00" + value)) // The prefix keeps a digest from ever being a JWT's signature.
	return mac.Sum(nil)
}
