// Package token signs and seals the short-lived values that a client holds for the server: logins, download links and
// cursors. Its keys derive from the secret key, so every node accepts them, and rotating that key ends them all.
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

// Signer makes and reads the tokens of one purpose. No other purpose's mint accepts them.
type Signer struct {
	signing []byte
	sealing cipher.AEAD
}

// NewSigner returns the mint for a purpose such as "login".
func NewSigner(secret []byte, purpose string) *Signer {
	derive := func(use string) []byte {
		mac := hmac.New(sha256.New, secret)
		mac.Write([]byte(use + "\x00" + purpose))
		return mac.Sum(nil)
	}
	block, _ := aes.NewCipher(derive("seal"))         // A digest has the size of a key.
	sealing, _ := cipher.NewGCMWithRandomNonce(block) // It refuses only other ciphers.
	return &Signer{signing: derive("sign"), sealing: sealing}
}

// Sign returns a JWT that vouches for a subject until a time. Anyone who has it can read the subject.
func (m *Signer) Sign(subject string, until time.Time) string {
	claims := jwt.RegisteredClaims{Subject: subject, ExpiresAt: jwt.NewNumericDate(until)}
	signed, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(m.signing) // It refuses only other types of key.
	return signed
}

// Verify reads what Sign made, unless it has expired.
func (m *Signer) Verify(signed string, now time.Time) (subject string, until time.Time, ok bool) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(signed, &claims, func(*jwt.Token) (any, error) { return m.signing, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(),
		jwt.WithTimeFunc(func() time.Time { return now }))
	if err != nil {
		return "", time.Time{}, false
	}
	return claims.Subject, claims.ExpiresAt.Time, true
}

// Seal returns a text that only Unseal can read.
func (m *Signer) Seal(plain string) string {
	return base64.RawURLEncoding.EncodeToString(m.sealing.Seal(nil, nil, []byte(plain), nil))
}

// Unseal reverses Seal.
func (m *Signer) Unseal(sealed string) (plain string, ok bool) {
	raw, err := base64.RawURLEncoding.DecodeString(sealed)
	if err == nil {
		raw, err = m.sealing.Open(nil, nil, raw, nil)
	}
	return string(raw), err == nil
}
