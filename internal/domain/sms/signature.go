package sms

import "strings"

// signed is how a signature stands in front of a text.
func signed(signature string, mainland bool) string {
	if mainland {
		return "【" + signature + "】"
	}
	return "[" + signature + "] "
}

// CutSignature takes a signature off a rendered text, if that is the one that it has.
func CutSignature(text, signature string) (body string, found bool) {
	if body, found = strings.CutPrefix(text, signed(signature, true)); !found {
		body, found = strings.CutPrefix(text, signed(signature, false))
	}
	return body, found
}
