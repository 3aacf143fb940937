package nacos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const maxResponseSize = 4 << 20

var (
	errPassword = errors.New("it refuses the user and password")
	errNoAPI    = errors.New("it serves neither Nacos 2's API nor Nacos 3's; check the port and the path")
)

// serverError is an error response.
type serverError struct{ status, code int }

func (r serverError) Error() string {
	switch {
	case denied(r):
		return "it denies access; the URL needs a user who may read and write the namespace"
	case r.code != 0:
		return fmt.Sprintf("it answers with the code %d", r.code)
	}
	return fmt.Sprintf("it answers with the status %d", r.status)
}

func denied(err error) bool {
	r, _ := errors.AsType[serverError](err)
	return r.status == http.StatusUnauthorized || r.status == http.StatusForbidden || errors.Is(err, errPassword)
}

// session is a login to one server, in the dialect that it speaks.
type session struct {
	*dialect
	http   *http.Client
	server *url.URL
	state  state
	// token is empty if the URL names no user.
	token string
	since time.Time
	ttl   time.Duration
}

func (s *session) expiring(now time.Time) bool { return s.ttl > 0 && now.Sub(s.since) > s.ttl*9/10 }

// connect finds the newest dialect in which the server accepts the user.
func (c *Client) connect(ctx context.Context, server *url.URL) (*session, error) {
	failure := errNoAPI
	for _, d := range dialects {
		s := &session{dialect: d, http: c.http, server: server, since: c.clock()}
		err := s.logIn(ctx, c.user)
		if err == nil {
			_, err = s.list(ctx, c.Location, ephemeral)
		}
		switch refused, _ := errors.AsType[serverError](err); {
		case err == nil:
			return s, s.readState(ctx)
		case denied(err): // A gateway may deny any path that it does not know.
			failure = err
		case refused.status != http.StatusNotFound && refused.status != http.StatusGone && refused.status != http.StatusNotImplemented:
			return nil, err
		}
	}
	return nil, failure
}

func (s *session) logIn(ctx context.Context, user *url.Userinfo) error {
	if user == nil {
		return nil
	}
	password, _ := user.Password()
	body, err := s.call(ctx, http.MethodPost, s.login, url.Values{"username": {user.Username()}, "password": {password}})
	if denied(err) {
		return errPassword
	}
	if err != nil {
		return err
	}
	var granted struct {
		AccessToken string
		TokenTTL    int64
	}
	if json.Unmarshal(body, &granted) != nil || granted.AccessToken == "" {
		return errNotNacos
	}
	s.token = granted.AccessToken
	s.ttl = time.Duration(granted.TokenTTL) * time.Second
	return nil
}

// call returns the body of an answer whose status is 200.
func (s *session) call(ctx context.Context, method, path string, fields url.Values) ([]byte, error) {
	address, form := s.server.String()+path, fields.Encode()
	if method != http.MethodPost {
		address, form = address+"?"+form, ""
	}
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form))
	if err != nil {
		return nil, err
	}
	if form != "" {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded;charset=UTF-8")
	}
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := s.http.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // Without the URL, which only lengthens it.
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseSize))
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		var envelope struct{ Code int }
		_ = json.Unmarshal(body, &envelope) // Only v3 has one.
		return nil, serverError{response.StatusCode, envelope.Code}
	}
	return body, nil
}
