package api

import (
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var (
	errNotReady = problem.Define(problem.Unavailable, "not_ready", "a database does not answer", "数据库无响应")
	errStopping = problem.Define(problem.Unavailable, "not_ready", "the node is stopping", "节点正在停止")
)

// serveLiveness checks no back end, since restarting the node would not repair one.
func serveLiveness(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain")
	_, _ = w.Write([]byte("alive\n"))
}

func serveReadiness(router *rest.Router, deps Deps) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if deps.Stopping() {
			router.WriteError(w, r, errStopping.New())
			return
		}
		if err := deps.Ready(r.Context()); err != nil {
			deps.Log.WarnContext(r.Context(), "not ready", "error", err)
			router.WriteError(w, r, errNotReady.New())
			return
		}
		w.Header().Set("Content-Type", "text/plain")
		_, _ = w.Write([]byte("ready\n"))
	}
}
