// Package smpptest is a small SMSC on loopback. It reads and writes PDUs without the adapter's code.
package smpptest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// The only account that the SMSC accepts.
const (
	SystemID = "hongyan"
	Password = "s3cr3t-w"
)

// PDU is one unit on the wire.
type PDU struct {
	Command, Status, Sequence uint32
	Body                      []byte
}

const (
	response                                                  = 1 << 31
	submitSM, deliverSM, unbind, bindTransceiver, enquireLink = 0x04, 0x05, 0x06, 0x09, 0x15
	wrongPassword                                             = 0x0e
)

// SMSC accepts every submit, until it is told otherwise.
type SMSC struct {
	t        testing.TB
	listener net.Listener

	mutex          sync.Mutex
	sockets, bound []net.Conn
	stopped        bool
	binds, unbinds int
	offers         int
	taken          []Part
	script         func(Part) (answer *PDU)
	sequence       uint32
	awaited        map[uint32]chan PDU
}

// Start listens until the test ends.
func Start(t testing.TB) *SMSC {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return Serve(t, listener)
}

// Serve is Start on a listener of the test's own, such as one with TLS.
func Serve(t testing.TB, listener net.Listener) *SMSC {
	s := &SMSC{t: t, listener: listener, awaited: map[uint32]chan PDU{}}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() { s.serve(socket) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		s.locked(func() { s.stopped = true })
		s.Drop()
		serving.Wait()
	})
	return s
}

// Config returns the configuration of a channel to this SMSC.
func (s *SMSC) Config() map[string]any {
	return map[string]any{"host": "127.0.0.1", "port": s.listener.Addr().(*net.TCPAddr).Port, "system_id": SystemID, "password": Password}
}

// Script decides the answer to each later submit: nil is silence, and a status of 0 takes the part. See Accept and Refuse.
func (s *SMSC) Script(script func(Part) (answer *PDU)) { s.locked(func() { s.script = script }) }

// Accept is the answer that takes a part.
func Accept(part Part) *PDU { return &PDU{Body: []byte(part.ID + "\x00")} }

// Refuse answers every submit with a status.
func Refuse(status uint32) func(Part) *PDU { return func(Part) *PDU { return &PDU{Status: status} } }

// Taken is the parts that it has accepted, in order.
func (s *SMSC) Taken() (parts []Part) {
	s.locked(func() { parts = slices.Clone(s.taken) })
	return parts
}

// Offers counts the submits that it has read.
func (s *SMSC) Offers() (count int) {
	s.locked(func() { count = s.offers })
	return count
}

// Binds counts the successful binds, and the unbinds.
func (s *SMSC) Binds() (binds, unbinds int) {
	s.locked(func() { binds, unbinds = s.binds, s.unbinds })
	return binds, unbinds
}

// Drop cuts every connection.
func (s *SMSC) Drop() {
	s.locked(func() {
		for _, socket := range s.sockets {
			_ = socket.Close()
		}
		s.sockets, s.bound = nil, nil
	})
}

func (s *SMSC) locked(do func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	do()
}

func (s *SMSC) serve(socket net.Conn) {
	defer socket.Close()
	defer s.locked(func() { s.unbind(socket) })
	var stopped bool
	s.locked(func() {
		s.sockets = append(s.sockets, socket)
		stopped = s.stopped
	})
	for !stopped {
		var header struct{ Length, Command, Status, Sequence uint32 }
		if binary.Read(socket, binary.BigEndian, &header) != nil {
			return
		}
		body, err := io.ReadAll(io.LimitReader(socket, int64(header.Length)-16))
		if err != nil {
			return
		}
		s.locked(func() {
			if answer := s.handle(socket, PDU{header.Command, header.Status, header.Sequence, body}); answer != nil {
				write(socket, PDU{header.Command | response, answer.Status, header.Sequence, answer.Body})
			}
		})
	}
}

func (s *SMSC) unbind(socket net.Conn) {
	s.bound = slices.DeleteFunc(s.bound, func(other net.Conn) bool { return other == socket })
}

func (s *SMSC) handle(socket net.Conn, request PDU) (answer *PDU) {
	switch request.Command {
	case bindTransceiver:
		if !bytes.HasPrefix(request.Body, []byte(SystemID+"\x00"+Password+"\x00")) {
			return &PDU{Status: wrongPassword}
		}
		s.binds++
		s.bound = append(s.bound, socket)
		return &PDU{Body: []byte("smpptest\x00")}
	case submitSM:
		s.offers++
		part := readPart(fmt.Sprintf("%08X", 0xa0+s.offers), request.Body)
		answer = Accept(part)
		if s.script != nil {
			answer = s.script(part)
		}
		if answer != nil && answer.Status == 0 {
			s.taken = append(s.taken, part)
		}
		return answer
	case unbind:
		s.unbinds++
		s.unbind(socket)
		return &PDU{}
	case enquireLink:
		return &PDU{}
	}
	if awaited := s.awaited[request.Sequence]; awaited != nil {
		delete(s.awaited, request.Sequence)
		awaited <- request
	}
	return nil
}

func write(socket net.Conn, p PDU) {
	header := []uint32{uint32(16 + len(p.Body)), p.Command, p.Status, p.Sequence} //nolint:gosec // A body is short.
	wire, _ := binary.Append(nil, binary.BigEndian, header)
	_, _ = socket.Write(append(wire, p.Body...))
}
