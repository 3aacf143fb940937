package problem

import (
	"errors"
	"time"
)

var errOutage = Define(Unavailable, "service_unavailable", "the %s service cannot be reached: no node that runs it answers", "无法连接 %s 服务：没有运行该服务的节点应答")

// Outage says that a service could not be reached. It is no Problem, so that a caller takes it for a passing fault, as
// it does a database's, and never for a refusal.
type Outage struct {
	Service string
	Cause   string
}

func (o *Outage) Error() string { return "the " + o.Service + " service cannot be reached: " + o.Cause }

// OutageIn returns what to tell a user of the outage inside err, or nil if there is none.
func OutageIn(err error) *Problem {
	if outage, ok := errors.AsType[*Outage](err); ok {
		return errOutage.New(outage.Service).After(time.Second)
	}
	return nil
}
