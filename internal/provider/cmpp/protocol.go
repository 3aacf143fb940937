package cmpp

import (
	"crypto/md5" //nolint:gosec // The protocol prescribes it.
	"encoding/binary"
	"slices"
	"strconv"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/session"
)

const (
	connect    = 1
	terminate  = 2
	submit     = 4
	deliver    = 5
	activeTest = 8

	idSize, accountSize, serviceSize, sourceSize = 8, 6, 10, 21

	formatASCII, formatUCS2, formatGB = 0, 8, 15
)

// layout is the version's byte, and the sizes of the fields in which the versions differ.
type layout struct {
	version                          byte
	result, number, numberType, tail int
}

func (p *protocol) layout() layout {
	if p.Version == "3.0" {
		return layout{version: 0x30, result: 4, number: 32, numberType: 1, tail: 20}
	}
	return layout{version: 0x20, result: 1, number: 21, tail: 8}
}

func appendPadded(body []byte, text string, size int) []byte {
	field := make([]byte, size)
	copy(field, text)
	return append(body, field...)
}

func decodeUint(field []byte) (value uint64) {
	for _, b := range field {
		value = value<<8 | uint64(b)
	}
	return value
}

func (*protocol) Dialect() session.Dialect {
	return session.Dialect{Deliver: deliver, EnquireLink: activeTest, Unbind: terminate}
}

// BindRequests returns two CMPP_CONNECTs for a short account: some gateways hash it with its padding, and SMSGate
// without.
func (p *protocol) BindRequests() (binds []session.PDU) {
	stamp := time.Now().In(time.FixedZone("Beijing", 8*60*60)).Format("0102150405")
	number, _ := strconv.ParseUint(stamp, 10, 32) // The largest is 1231235959.
	account := appendPadded(nil, p.Account, accountSize)
	for _, hashed := range slices.Compact([]string{string(account), p.Account}) {
		authenticator := md5.Sum(slices.Concat([]byte(hashed), make([]byte, 9), []byte(p.Password+stamp))) //nolint:gosec // The protocol prescribes it.
		body := slices.Concat(account, authenticator[:], []byte{p.layout().version})
		binds = append(binds, session.PDU{Command: connect, Body: binary.BigEndian.AppendUint32(body, uint32(number))})
	}
	return binds
}

// ParseBindResponse reads the CMPP_CONNECT_RESP of either version, since a gateway refuses the other version in its own
// format.
func (p *protocol) ParseBindResponse(response session.PDU) string {
	size := len(response.Body) - md5.Size - 1
	if size != 1 && size != 4 {
		return provider.Unreadable
	}
	switch status := decodeUint(response.Body[:size]); {
	case status == 0 && size == p.layout().result:
		return ""
	case status == 0, status == 4:
		return "wrong_version"
	case status == 2:
		return "address_not_allowed"
	case status == 3:
		return session.BadCredentials
	default:
		return "cmpp_login_" + strconv.FormatUint(status, 10)
	}
}

// Respond gives no response to what could not be stored: a gateway must redeliver after silence, but need not after an
// error.
func (p *protocol) Respond(request session.PDU, ack session.Ack) (session.PDU, bool) {
	switch {
	case ack == session.AckRetry, ack == session.AckUnsupported:
		return session.PDU{}, false
	case request.Command == activeTest:
		return request.Response(0, []byte{0}), true
	}
	body := make([]byte, idSize+p.layout().result)
	copy(body[:idSize], request.Body)
	if ack == session.AckMalformed {
		body[len(body)-1] = resultStructure
	}
	return request.Response(0, body), true
}
