package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

type object = map[string]any

// server is `hongyan serve`, and one merchant on it. HONGYAN_* variables reach it, so it can be run on MySQL.
type server struct {
	process                     *exec.Cmd
	binary, data, url, merchant string
	client                      *http.Client
	credentials                 http.Header
	variables                   []string
}

func startServer(binary, data string, variables ...string) (*server, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callsInFlight}}
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s, err := server{binary: binary, data: data, client: client, variables: variables, url: "http://" + probe.Addr().String()}.withNewMerchant()
	if err := errors.Join(err, probe.Close()); err != nil {
		return nil, err
	}
	return s, s.start()
}

// restart gives the server some more variables.
func (s *server) restart(variables ...string) error {
	if err := s.stop(); err != nil {
		return err
	}
	return s.start(variables...)
}

func (s *server) start(variables ...string) (err error) {
	s.process = exec.Command(s.binary, "serve", "--data", s.data, "--listen", strings.TrimPrefix(s.url, "http://"), "--allow-private-targets") //nolint:gosec // It is the binary to measure.
	s.process.Stderr, s.process.Env = &warningLog{}, slices.Concat(os.Environ(), s.variables, variables)
	if err := s.process.Start(); err != nil {
		return err
	}
	for range 300 {
		if _, err = s.call("PATCH", "/settings", checksOn); err == nil {
			return nil
		}
		time.Sleep(100 * time.Millisecond)
	}
	return errors.Join(err, s.stop())
}

// Some measures make a server warn thousands of times, which would bury the figures.
const maxWarnings = 5

// warningLog shows the server's first warnings and errors.
type warningLog struct{ shown int }

func (w *warningLog) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		if w.shown < maxWarnings && !bytes.Contains(line, []byte(`"level":"INFO"`)) {
			w.shown++
			_, _ = os.Stderr.Write(line)
		}
	}
	return len(lines), nil
}

func (s *server) stop() error {
	return errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait())
}

// refusal is an answer that is no success.
type refusal struct {
	request string
	status  int
	answer  object
}

func (r refusal) Error() string {
	return fmt.Sprintf("%s answered %d: %v", r.request, r.status, r.answer)
}

// call sends a reader as it is, and any other body as JSON.
func (s *server) call(method, path string, body any) (answer object, err error) {
	content, isFile := body.(io.Reader)
	if !isFile && body != nil {
		raw, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(raw)
	}
	request, err := http.NewRequest(method, s.url+"/api/v1"+path, content)
	if err != nil {
		return nil, err
	}
	request.Header = s.credentials.Clone()
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return nil, errors.Join(refusal{method + " " + path, response.StatusCode, answer}, err)
	}
	return answer, nil
}

// steps makes calls until one fails, so that a set-up checks for an error once.
type steps struct{ err error }

func (s *steps) call(as *server, method, path string, body any) (answer object) {
	if s.err == nil {
		answer, s.err = as.call(method, path, body)
	}
	return answer
}
