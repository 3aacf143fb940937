package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"time"
)

// helper is a process that prints its URL, and serves until its standard input closes. So it never outlives the run.
type helper struct {
	url  string
	stop func()
}

func startHelper(program string, args ...string) (*helper, error) {
	process := exec.Command(program, args...)
	process.Stderr = os.Stderr
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	h := &helper{stop: func() { _, _ = input.Close(), process.Wait() }}
	if _, err := fmt.Fscanln(output, &h.url); err != nil {
		h.stop()
		return nil, fmt.Errorf("start %s: %w", program, err)
	}
	return h, nil
}

// startSelf runs this program again, as a helper.
func startSelf(args ...string) (*helper, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return startHelper(self, args...)
}

// serveAsHelper is the helper's own side.
func serveAsHelper(scheme string, serve func(net.Listener)) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(scheme + listener.Addr().String())
	go serve(listener)
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// serveRelay holds back all that a client says, as a network does. Its URL is a bare address.
func serveRelay(target string, delay time.Duration) error {
	return serveAsHelper("", func(listener net.Listener) {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client, target, delay)
		}
	})
}

func relay(client net.Conn, target string, delay time.Duration) {
	defer client.Close()
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer far.Close()
	go func() {
		_, _ = io.Copy(client, far)
		_ = client.Close()
	}()
	request := make([]byte, 4<<20) // A long statement is held back once, and not for each of its pieces.
	for {
		length, err := client.Read(request)
		if err != nil {
			return
		}
		time.Sleep(delay)
		if _, err := far.Write(request[:length]); err != nil {
			return
		}
	}
}
