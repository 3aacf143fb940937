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
}

func startServer(binary, data string) (*server, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s, err := server{binary: binary, data: data, client: client, url: "http://" + probe.Addr().String()}.withNewMerchant()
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
	s.process.Stderr, s.process.Env = warningLog{}, append(os.Environ(), variables...)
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

// warningLog shows the server's warnings and errors.
type warningLog struct{}

func (warningLog) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		if !bytes.Contains(line, []byte(`"level":"INFO"`)) {
			_, _ = os.Stderr.Write(line)
		}
	}
	return len(lines), nil
}

func (s *server) stop() error {
	return errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait())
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
		return nil, errors.Join(fmt.Errorf("%s %s answered %d: %v", method, path, response.StatusCode, answer), err)
	}
	return answer, nil
}
