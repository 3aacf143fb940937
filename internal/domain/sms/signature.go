package sms

import "strings"

// signaturePrefix formats a signature for the start of a text.
func signaturePrefix(signature string, mainland bool) string {
	if mainland {
		return "【" + signature + "】"
	}
	return "[" + signature + "] "
}

// CutSignature removes the given signature from the start of a rendered text, and reports whether it was there.
func CutSignature(text, signature string) (body string, found bool) {
	if body, found := strings.CutPrefix(text, signaturePrefix(signature, true)); found {
		return body, true
	}
	return strings.CutPrefix(text, signaturePrefix(signature, false))
}
