package problem

import (
	"errors"
	"time"
)

var (
	errOutage = Define(Unavailable, "service_unavailable", "the %s service cannot be reached: no node that runs it answers", "无法连接 %s 服务：没有运行该服务的节点应答")
	errBusy   = Define(Unavailable, "database_busy", "the database has no free connection; try again in a moment", "数据库暂无空闲连接，请稍后重试")
)

// ErrBusy is the outage of a service that could get no connection to its database.
var ErrBusy error = &Outage{Busy: true}

// Outage reports that a service could not be reached. It is not a Problem, so callers treat it as a transient failure,
// like a database error, and never as a rejection.
type Outage struct {
	Service string
	Cause   string
	// Busy marks ErrBusy, also in a copy that came from another node.
	Busy bool
}

func (o *Outage) Error() string {
	if o.Busy {
		return "the database has no free connection"
	}
	return "the " + o.Service + " service cannot be reached: " + o.Cause
}

// Is lets errors.Is match a copy of ErrBusy.
func (o *Outage) Is(target error) bool { return o.Busy && target == ErrBusy }

// OutageIn returns the problem to show a user if err wraps an Outage, and otherwise nil.
func OutageIn(err error) *Problem {
	outage, found := errors.AsType[*Outage](err)
	switch {
	case !found:
		return nil
	case outage.Busy:
		return errBusy.New().After(time.Second)
	default:
		return errOutage.New(outage.Service).After(time.Second)
	}
}
