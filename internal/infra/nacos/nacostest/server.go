// Package nacostest is a stand-in for Nacos, written from its documentation. It serves one version's API and no other,
// and fails the test on a request that the documentation does not allow.
package nacostest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Version is a release of Nacos.
type Version string

// The releases.
const (
	// Two is the last that serves v1.
	Two Version = "2.5.1"
	// Unrouted is the last whose members keep to themselves an ephemeral instance that is registered by v3.
	Unrouted Version = "3.2.1"
	Three    Version = "3.2.2"
)

// The one user.
const (
	User     = "hongyan"
	Password = "p@ss/word 雁" //nolint:gosec // It guards nothing.
)

// TokenLifetime is Nacos's default.
const TokenLifetime = 5 * time.Hour

// What Nacos's parameter check lets through.
var patterns = map[string]*regexp.Regexp{
	"namespaceId": regexp.MustCompile(`^[\w-]{0,64}$`), "tenant": regexp.MustCompile(`^[\w-]{0,64}$`),
	"groupName": regexp.MustCompile(`^[\w:.-]{0,128}$`), "group": regexp.MustCompile(`^[\w:.-]{0,128}$`),
	"dataId": regexp.MustCompile(`^[\w:.-]{1,256}$`), "ip": regexp.MustCompile(`^\S{1,128}$`), "port": regexp.MustCompile(`^\d{1,5}$`),
	"ephemeral": regexp.MustCompile(`^(true|false)$`),
}

// Server is a cluster of Nacos with authentication on. Its members share all that they know, unless Unrouted.
type Server struct {
	t     testing.TB
	hosts []string

	mutex   sync.Mutex
	version Version
	ahead   time.Duration
	down    map[int]bool
	// asked is the member that has the present request.
	asked    int
	hidden   bool
	tokens   map[string]time.Time
	logins   int
	denials  int
	services map[name]*service
	configs  map[name]string
}

// name is that of a service or a data ID.
type name struct{ namespace, group, id string }

// Start serves a cluster of so many members until the test ends.
func Start(t testing.TB, version Version, members int) *Server {
	s := &Server{
		t: t, version: version, down: map[int]bool{}, tokens: map[string]time.Time{},
		services: map[name]*service{}, configs: map[name]string{},
	}
	for member := range members {
		listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serve(member, w, r) }))
		t.Cleanup(listening.Close)
		s.hosts = append(s.hosts, listening.Listener.Addr().String())
	}
	return s
}

// URL is for --nacos.
func (s *Server) URL() string {
	return "http://" + url.UserPassword(User, Password).String() + "@" + strings.Join(s.hosts, ",")
}

// MemberURL is URL for one member.
func (s *Server) MemberURL(member int) string {
	return strings.Replace(s.URL(), strings.Join(s.hosts, ","), s.hosts[member], 1)
}

func (s *Server) locked(do func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	do()
}

// Now is the server's time.
func (s *Server) Now() (now time.Time) {
	s.locked(func() { now = s.now() })
	return now
}

func (s *Server) now() time.Time { return time.Now().Add(s.ahead) }

// Pass puts its clock forward.
func (s *Server) Pass(span time.Duration) { s.locked(func() { s.ahead += span }) }

// Stop has one member drop every connection. It keeps its port, which another test could otherwise take.
func (s *Server) Stop(member int) { s.locked(func() { s.down[member] = true }) }

// Restart brings every member back as a version, without the ephemeral instances.
func (s *Server) Restart(version Version) {
	s.locked(func() {
		s.version = version
		clear(s.down)
		for _, svc := range s.services {
			if svc.ephemeral {
				clear(svc.instances)
			}
		}
	})
}

// HideState does what a gateway does that lets only the client's API through.
func (s *Server) HideState() { s.locked(func() { s.hidden = true }) }

// RevokeTokens does what a change of the signing key does.
func (s *Server) RevokeTokens() { s.locked(func() { clear(s.tokens) }) }

// Logins returns how many tokens were given out, and how many requests were denied for lack of a good one.
func (s *Server) Logins() (granted, denied int) {
	s.locked(func() { granted, denied = s.logins, s.denials })
	return granted, denied
}

// route is one request that a version serves.
type route struct {
	// required and optional are its parameters, between spaces.
	required, optional string
	serve              func(url.Values) (status int, body any)
}

func (s *Server) routes() map[string]route {
	const (
		login, instance, list = "username password", "serviceName ip port", "serviceName"
		place                 = "namespaceId groupName "
		register, deregister  = place + "clusterName ephemeral healthy weight enabled metadata", place + "clusterName ephemeral"
	)
	if s.version == Two {
		return map[string]route{
			"POST /nacos/v1/auth/login":      {login, "", s.logIn},
			"POST /nacos/v1/ns/instance":     {instance, register, s.register},
			"DELETE /nacos/v1/ns/instance":   {instance, deregister, s.deregister},
			"GET /nacos/v1/ns/instance/list": {list, place, s.list},
			"GET /nacos/v1/cs/configs":       {"dataId group", "tenant", s.config},
			"POST /nacos/v1/cs/configs":      {"dataId group content", "tenant type", s.publish},
		}
	}
	return map[string]route{
		"POST /nacos/v1/auth/login":             {login, "", s.logIn},
		"POST /nacos/v3/auth/user/login":        {login, "", s.logIn},
		"POST /nacos/v3/client/ns/instance":     {instance, register, s.register},
		"DELETE /nacos/v3/client/ns/instance":   {instance, deregister, s.deregister},
		"GET /nacos/v3/client/ns/instance/list": {list, place, s.list},
		"GET /nacos/v3/client/cs/config":        {"dataId groupName", "namespaceId", s.config},
		"POST /nacos/v3/admin/cs/config":        {"dataId groupName content", "namespaceId type", s.publish},
	}
}

func (s *Server) serve(member int, w http.ResponseWriter, r *http.Request) {
	if r.ParseForm() != nil { // The caller has given up.
		panic(http.ErrAbortHandler)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.down[member] {
		panic(http.ErrAbortHandler)
	}
	s.asked = member
	status, body := s.answer(r)
	w.WriteHeader(status)
	if text, isText := body.(string); isText {
		_, _ = io.WriteString(w, text) //nolint:gosec // No browser comes here.
	} else {
		_ = json.NewEncoder(w).Encode(body)
	}
}

func (s *Server) answer(r *http.Request) (int, any) {
	if r.URL.Path == "/nacos/v3/admin/core/state" && s.version != Two && !s.hidden { // It needs no token.
		mode := "cluster"
		if len(s.hosts) == 1 {
			mode = "standalone"
		}
		return s.success(nil, object{"version": s.version, "startup_mode": mode, "function_mode": nil})
	}
	found, exists := s.routes()[r.Method+" "+r.URL.Path]
	if !exists {
		return http.StatusNotFound, object{"status": http.StatusNotFound, "error": "Not Found", "path": r.URL.Path}
	}
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !strings.HasSuffix(r.URL.Path, "/login") && (!isBearer || !s.now().Before(s.tokens[token])) {
		s.denials++
		return s.failure(http.StatusForbidden, 10001, "access denied")
	}
	if r.URL.Query().Has("password") {
		return s.misuse("a password is in the URL, which Nacos logs")
	}
	for _, required := range strings.Fields(found.required) {
		if r.Form.Get(required) == "" {
			return s.misuse("%s lacks %s", r.URL.Path, required)
		}
	}
	for given := range r.Form {
		if !slices.Contains(strings.Fields(found.required+" "+found.optional), given) {
			return s.misuse("%s takes no %s", r.URL.Path, given)
		}
		if pattern := patterns[given]; pattern != nil && !pattern.MatchString(r.Form.Get(given)) {
			return s.misuse("%s is %q", given, r.Form.Get(given))
		}
	}
	return found.serve(r.Form)
}

type object = map[string]any

func (s *Server) success(two, three any) (int, any) {
	if s.version == Two {
		return http.StatusOK, two
	}
	return http.StatusOK, object{"code": 0, "message": "success", "data": three}
}

func (s *Server) failure(status, code int, message string) (int, any) {
	if s.version == Two {
		return status, message
	}
	return status, object{"code": code, "message": message, "data": nil}
}

func (s *Server) misuse(format string, args ...any) (int, any) {
	s.t.Errorf("Nacos %s: %s", s.version, fmt.Sprintf(format, args...))
	return s.failure(http.StatusBadRequest, 20002, "parameter validate error")
}

func (s *Server) logIn(form url.Values) (int, any) {
	if form.Get("username") != User || form.Get("password") != Password {
		return http.StatusForbidden, "user not found!"
	}
	token := rand.Text()
	s.tokens[token] = s.now().Add(TokenLifetime)
	s.logins++
	return http.StatusOK, object{"accessToken": token, "tokenTtl": int(TokenLifetime.Seconds()), "globalAdmin": false, "username": User}
}
