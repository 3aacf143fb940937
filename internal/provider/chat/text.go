// Package chat is what the adapters for chat services share: a robot that posts to one group, an app that writes to
// one member with a cached access token, and the reading of the code that comes in the body of a 200.
package chat

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"unicode"
)

// sanitize replaces the control characters and invalid bytes that JSON would write as six bytes each. What is left at
// most doubles in JSON, even after EscapeTags.
func sanitize(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "?"))
}

var tagOpening = regexp.MustCompile(`<(\s*[A-Za-z@/])`)

// EscapeTags is for a service that reads tags in a text and has no escape syntax. It replaces each < that could open a
// tag with the full-width form.
func EscapeTags(text string) string { return tagOpening.ReplaceAllString(text, "＜$1") }

// Object is a JSON object of strings, numbers, booleans and other Objects.
type Object map[string]any

// JSON leaves <, > and & as they are, since a service's limit counts the bytes of the request.
func (o Object) JSON() []byte {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(o) // Plain values always encode.
	return body.Bytes()
}
