// Package token signs and encrypts the short-lived values that clients hold: logins, download links and cursors. Its
// keys derive from the secret key, so every node accepts the tokens, and rotating that key invalidates them all.
package token

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Signer issues and verifies the tokens of one purpose. A Signer for another purpose rejects them.
type Signer struct {
	signing []byte
	sealing cipher.AEAD
}

// NewSigner returns the Signer for a purpose such as "login".
func NewSigner(secret []byte, purpose string) *Signer {
	derive := func(use string) []byte {
		mac := hmac.New(sha256.New, secret)
		mac.Write([]byte(use + "\x00" + purpose))
		return mac.Sum(nil)
	}
	block, _ := aes.NewCipher(derive("seal"))         // A SHA-256 digest is a valid AES key.
	sealing, _ := cipher.NewGCMWithRandomNonce(block) // It fails only for ciphers other than AES.
	return &Signer{signing: derive("sign"), sealing: sealing}
}

// Sign returns a JWT for a subject that expires at until. The subject is not encrypted.
func (s *Signer) Sign(subject string, until time.Time) string {
	claims := jwt.RegisteredClaims{Subject: subject, ExpiresAt: jwt.NewNumericDate(until)}
	signed, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(s.signing) // It fails only for a key that is not a []byte.
	return signed
}

// Verify returns the subject and expiry of a token from Sign. It reports false if the token is invalid or has expired.
func (s *Signer) Verify(signed string, now time.Time) (subject string, until time.Time, ok bool) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(signed, &claims, func(*jwt.Token) (any, error) { return s.signing, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(),
		jwt.WithTimeFunc(func() time.Time { return now }))
	if err != nil {
		return "", time.Time{}, false
	}
	return claims.Subject, claims.ExpiresAt.Time, true
}

// Seal encrypts and authenticates a text.
func (s *Signer) Seal(plain string) string {
	return base64.RawURLEncoding.EncodeToString(s.sealing.Seal(nil, nil, []byte(plain), nil))
}

// Unseal reverses Seal.
func (s *Signer) Unseal(sealed string) (plain string, ok bool) {
	raw, err := base64.RawURLEncoding.DecodeString(sealed)
	if err != nil {
		return "", false
	}
	raw, err = s.sealing.Open(nil, nil, raw, nil)
	return string(raw), err == nil
}
