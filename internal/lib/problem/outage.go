package problem

import (
	"errors"
	"time"
)

var errOutage = Define(Unavailable, "service_unavailable", "the %s service cannot be reached: no node that runs it answers", "无法连接 %s 服务：没有运行该服务的节点应答")

// Outage reports that a service could not be reached. It is not a Problem, so callers treat it as a transient failure,
// like a database error, and never as a rejection.
type Outage struct {
	Service string
	Cause   string
}

func (o *Outage) Error() string { return "the " + o.Service + " service cannot be reached: " + o.Cause }

// OutageIn returns the problem to show a user if err wraps an Outage, and otherwise nil.
func OutageIn(err error) *Problem {
	if outage, ok := errors.AsType[*Outage](err); ok {
		return errOutage.New(outage.Service).After(time.Second)
	}
	return nil
}
