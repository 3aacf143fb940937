// Package diagnostic lets the client of a back end report what is wrong with the server or its URL, and how to fix it.
// A node's start and `hongyan doctor` both show these issues.
package diagnostic

import (
	"crypto/x509"
	"errors"
)

// Issue is something wrong with a server or its URL. Its text must hold no secret.
type Issue struct {
	// Cause is worded like an error: in lower case, with no full stop.
	Cause string
	// Remedy tells the operator what to do, in whole sentences.
	Remedy string
	// Warning is set if a node may start despite the issue.
	Warning bool
}

func (i Issue) Error() string { return i.Cause + ". " + i.Remedy }

// FromError returns the issue that err wraps or stands for. It reports false if no remedy is known.
func FromError(err error) (Issue, bool) {
	if issue, ok := errors.AsType[Issue](err); ok {
		return issue, true
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return Issue{Cause: err.Error(), Remedy: "If a private CA signed its certificate, name that CA's PEM file in the URL, as ca=/etc/hongyan/ca.pem."}, true
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return Issue{Cause: err.Error(), Remedy: "Reach the server by a name that its certificate has. For MySQL, tls=verify-ca checks the CA and not the name."}, true
	}
	return Issue{}, false
}
