package rpc

import (
	"errors"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// fault is an error as a plain value. Callers may tell problems and outages apart, and no other errors.
type fault struct {
	Problem  *problem.Problem
	Outage   *problem.Outage
	Internal string
}

func faultOf(err error) (f fault) {
	if err == nil {
		return f
	}
	f.Outage, _ = errors.AsType[*problem.Outage](err)
	f.Problem, f.Internal = problem.From(err), err.Error()
	return f
}

func (f fault) err() error {
	switch {
	case f.Problem != nil:
		return f.Problem
	case f.Outage != nil:
		return f.Outage
	case f.Internal != "":
		return errors.New(f.Internal)
	}
	return nil
}
