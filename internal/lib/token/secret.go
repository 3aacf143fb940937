package token

import (
	"crypto/rand"
	"crypto/sha256"
	"strings"
)

// Secret returns a text that nobody can guess, such as an API key or the secret of a link.
func Secret() string { return strings.ToLower(rand.Text() + rand.Text()) }

// Digest is what is stored of a Secret. It needs no salt or stretching, because that is random and long.
func Digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
