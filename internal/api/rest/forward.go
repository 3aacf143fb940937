package rest

import (
	"net/http"
	"net/netip"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// Remote is how a node that does not host every service reaches the nodes that host the others.
type Remote struct {
	// Hosts reports whether this node hosts a service.
	Hosts func(service string) bool
	// Forward has a node that hosts the service answer a request. After an error nothing has been written.
	Forward func(w http.ResponseWriter, r *http.Request, service string, client netip.Addr) error
}

// Locator returns the name of the service that must answer a request.
type Locator func(http.ResponseWriter, *http.Request) (service string, err error)

// ForService returns a Router whose routes are answered by a node that hosts the service. Their handlers may use that
// service directly, and any other only through calls that work between nodes.
func (rt *Router) ForService(service string) *Router {
	return rt.LocatedBy(func(http.ResponseWriter, *http.Request) (string, error) { return service, nil })
}

// LocatedBy is ForService for routes whose service depends on the request.
func (rt *Router) LocatedBy(locate Locator) *Router {
	located := *rt
	located.locate = locate
	return &located
}

// forward is a route's first middleware, so that only one node authorizes, counts and audits a request.
func (rt *Router) forward(request huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(request)
	service, err := rt.locate(w, r)
	if err != nil {
		rt.WriteError(w, r, err)
		return
	}
	if rt.deps.Remote.Hosts(service) {
		next(request)
		return
	}
	if err := rt.deps.Remote.Forward(w, r, service, clientAddress(r.Context())); err != nil {
		rt.WriteError(w, r, err)
		return
	}
	if response, ok := w.(*responseRecorder); ok {
		response.forwarded = true
	}
}
