package token

import (
	"crypto/rand"
	"crypto/sha256"
	"strings"
)

// Secret returns a text that nobody can guess, such as an API key or the secret of a link.
func Secret() string { return strings.ToLower(rand.Text() + rand.Text()) }

// Digest returns the hash under which a Secret is stored. A Secret is long and random, so it needs no salt or
// stretching.
func Digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
