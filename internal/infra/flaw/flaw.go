// Package flaw is how a server's client says what is wrong with the server or its URL. A start and the doctor both read it.
package flaw

import (
	"crypto/x509"
	"errors"
)

// Flaw is a cause and its cure. It holds no secret.
type Flaw struct {
	// Cause is worded as an error is, and Cure as a sentence.
	Cause, Cure string
	// Tolerable is set if a node starts all the same, with a warning.
	Tolerable bool
}

func (f Flaw) Error() string { return f.Cause + ". " + f.Cure }

// Of returns the flaw behind an error, if its cure is known.
func Of(err error) (Flaw, bool) {
	if found, ok := errors.AsType[Flaw](err); ok {
		return found, true
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return Flaw{Cause: err.Error(), Cure: "If a private CA signed its certificate, name that CA's PEM file in the URL, as ca=/etc/hongyan/ca.pem."}, true
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return Flaw{Cause: err.Error(), Cure: "Reach the server by a name that its certificate has. For MySQL, tls=verify-ca checks the CA and not the name."}, true
	}
	return Flaw{}, false
}
