package rpc

import (
	"errors"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// wireError is an error in a form that gob can carry. Problems and outages keep their type. Any other error keeps only its text.
type wireError struct {
	Problem  *problem.Problem
	Outage   *problem.Outage
	Internal string
}

func newWireError(err error) (e wireError) {
	if err == nil {
		return e
	}
	e.Outage, _ = errors.AsType[*problem.Outage](err)
	e.Problem = problem.From(err)
	e.Internal = err.Error()
	return e
}

func (e wireError) err() error {
	switch {
	case e.Problem != nil:
		return e.Problem
	case e.Outage != nil:
		return e.Outage
	case e.Internal != "":
		return errors.New(e.Internal)
	}
	return nil
}
