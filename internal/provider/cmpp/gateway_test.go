package cmpp_test

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	account, secret = "901234", "shared-secret"
	// firstID is from December, and so above the largest int64.
	firstID uint64 = 0xC8A5_0000_0001_0000
)

// A layout is one of the specification's tables. The gateway shares nothing with the adapter.
type (
	layout []field
	field  struct {
		name   string
		v2, v3 int
	}
	values map[string]string
)

const counted = -1

var (
	connectLayout     = layout{{"Source_Addr", 6, 6}, {"AuthenticatorSource", 16, 16}, {"Version", 1, 1}, {"Timestamp", 4, 4}}
	connectRespLayout = layout{{"Status", 1, 4}, {"AuthenticatorISMG", 16, 16}, {"Version", 1, 1}}
	respLayout        = layout{{"Msg_Id", 8, 8}, {"Result", 1, 4}}
	submitLayout      = layout{
		{"Msg_Id", 8, 8},
		{"Pk_total", 1, 1},
		{"Pk_number", 1, 1},
		{"Registered_Delivery", 1, 1},
		{"Msg_level", 1, 1},
		{"Service_Id", 10, 10},
		{"Fee_UserType", 1, 1},
		{"Fee_terminal_Id", 21, 32},
		{"Fee_terminal_type", 0, 1},
		{"TP_pId", 1, 1},
		{"TP_udhi", 1, 1},
		{"Msg_Fmt", 1, 1},
		{"Msg_src", 6, 6},
		{"FeeType", 2, 2},
		{"FeeCode", 6, 6},
		{"ValId_Time", 17, 17},
		{"At_Time", 17, 17},
		{"Src_Id", 21, 21},
		{"DestUsr_tl", 1, 1},
		{"Dest_terminal_Id", 21, 32},
		{"Dest_terminal_type", 0, 1},
		{"Msg_Length", 1, 1},
		{"Msg_Content", counted, counted},
		{"Reserve", 8, 0},
		{"LinkID", 0, 20},
	}
	deliverLayout = layout{
		{"Msg_Id", 8, 8},
		{"Dest_Id", 21, 21},
		{"Service_Id", 10, 10},
		{"TP_pid", 1, 1},
		{"TP_udhi", 1, 1},
		{"Msg_Fmt", 1, 1},
		{"Src_terminal_Id", 21, 32},
		{"Src_terminal_type", 0, 1},
		{"Registered_Delivery", 1, 1},
		{"Msg_Length", 1, 1},
		{"Msg_Content", counted, counted},
		{"Reserved", 8, 0},
		{"LinkID", 0, 20},
	}
	reportLayout = layout{
		{"Msg_Id", 8, 8}, {"Stat", 7, 7}, {"Submit_time", 10, 10}, {"Done_time", 10, 10}, {"Dest_terminal_Id", 21, 32}, {"SMSC_sequence", 4, 4},
	}
)

type packet struct {
	command, sequence uint32
	body              []byte
}

// gateway is an ISMG.
type gateway struct {
	// hashed is another account, as it goes into the connect's authenticator.
	hashed  atomic.Value
	t       *testing.T
	version string
	config  map[string]any
	// response, if it is set before the first submit, replaces the body that accepts one. Nil is silence.
	response func() []byte
	offers   atomic.Int32
	submits  chan values
	// received has the responses to the gateway's requests, and a request to terminate.
	received chan packet
	socket   net.Conn
	binds    chan net.Conn
}

func startGateway(t *testing.T, version string, response func(*gateway) []byte) *gateway {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	g := &gateway{t: t, version: version, submits: make(chan values, 99), received: make(chan packet, 99), binds: make(chan net.Conn, 99)}
	if response != nil {
		g.response = func() []byte { return response(g) }
	}
	g.config = map[string]any{
		"host": "127.0.0.1", "port": listener.Addr().(*net.TCPAddr).Port, "version": version,
		"account": account, "password": secret, "source": "10690001", "service_id": "MSC01",
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			serving.Go(func() { g.serve(socket) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	return g
}

func (g *gateway) size(f field, v values) int {
	switch {
	case f.v2 == counted:
		return int(v["Msg_Length"][0])
	case g.version == "3.0":
		return f.v3
	}
	return f.v2
}

func (g *gateway) pack(l layout, v values) (body []byte) {
	v["Msg_Length"] = string([]byte{byte(len(v["Msg_Content"]))})
	for _, f := range l {
		room := make([]byte, g.size(f, v))
		if f.name == "Result" || f.name == "Status" {
			copy(room[len(room)-len(v[f.name]):], v[f.name])
		} else {
			copy(room, v[f.name])
		}
		body = append(body, room...)
	}
	return body
}

func (g *gateway) unpack(l layout, body []byte) values {
	v, rest := values{}, bytes.NewBuffer(body)
	for _, f := range l {
		v[f.name] = string(rest.Next(g.size(f, v)))
		assert.Len(g.t, v[f.name], g.size(f, v), f.name)
	}
	assert.Empty(g.t, rest.Bytes())
	return v
}

func id(n uint64) string { return string(binary.BigEndian.AppendUint64(nil, n)) }

func write(socket net.Conn, p packet) {
	header, _ := binary.Append(nil, binary.BigEndian, []uint32{uint32(12 + len(p.body)), p.command, p.sequence})
	_, _ = socket.Write(append(header, p.body...))
}

func (g *gateway) serve(socket net.Conn) {
	defer socket.Close()
	var header struct{ Length, Command, Sequence uint32 }
	for binary.Read(socket, binary.BigEndian, &header) == nil {
		body, _ := io.ReadAll(io.LimitReader(socket, int64(header.Length)-12))
		response := func(body []byte) { write(socket, packet{header.Command | 1<<31, header.Sequence, body}) }
		switch header.Command {
		case 1:
			status := g.status(g.unpack(connectLayout, body))
			if response(g.pack(connectRespLayout, values{"Status": status})); status == "" {
				g.binds <- socket
			}
		case 2:
			g.received <- packet{command: 2}
			response(nil)
		case 4:
			g.submits <- g.unpack(submitLayout, body)
			body = g.pack(respLayout, values{"Msg_Id": id(firstID + uint64(g.offers.Add(1)-1))})
			if g.response != nil {
				body = g.response()
			}
			if body != nil {
				response(body)
			}
		case 8:
			response([]byte{0})
		default:
			g.received <- packet{header.Command, header.Sequence, body}
		}
	}
}

func (g *gateway) status(login values) string {
	hashed := cmp.Or(g.hashed.Load(), any(account)).(string)
	stamp := fmt.Sprintf("%010d", binary.BigEndian.Uint32([]byte(login["Timestamp"])))
	authenticator := md5.Sum(slices.Concat([]byte(hashed), make([]byte, 9), []byte(secret), []byte(stamp)))
	switch {
	case strings.TrimRight(login["Source_Addr"], "\x00") != strings.TrimRight(hashed, "\x00") || login["AuthenticatorSource"] != string(authenticator[:]):
		return "\x03"
	case login["Version"] != map[string]string{"2.0": "\x20", "3.0": "\x30"}[g.version]:
		return "\x04"
	}
	return ""
}

// push writes a request once a client has logged in.
func (g *gateway) push(command uint32, body []byte) {
	if g.socket == nil {
		g.socket = <-g.binds
	}
	write(g.socket, packet{command, 77, body})
}

// acknowledged reads the answer to a deliver.
func (g *gateway) acknowledged() (msgID string, result byte) {
	response := <-g.received
	require.Equal(g.t, []uint32{0x80000005, 77}, []uint32{response.command, response.sequence})
	v := g.unpack(respLayout, response.body)
	return v["Msg_Id"], v["Result"][len(v["Result"])-1]
}
