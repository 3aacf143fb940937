package smpptest

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

const timeout = 30 * time.Second

// Part is one submit.
type Part struct {
	// To is in E.164.
	ID, From, To, Text string
	Coding             byte
	// Header is the concatenation header of a part of a long message.
	Header []byte
}

func readPart(id string, body []byte) Part {
	fields := bytes.NewBuffer(body)
	text := func(skipped int) string {
		fields.Next(skipped)
		value, _ := fields.ReadString(0)
		return strings.TrimSuffix(value, "\x00")
	}
	text(0)
	part := Part{ID: id, From: text(2), To: "+" + text(2)}
	class := fields.Next(3)[0]
	text(0)
	text(0)
	part.Coding = fields.Next(4)[2]
	content := fields.Next(int(fields.Next(1)[0]))
	if class&0x40 != 0 {
		part.Header, content = content[:content[0]+1], content[content[0]+1:]
	}
	part.Text = sms.DecodeGSM(content)
	if part.Coding == 8 {
		units := make([]uint16, len(content)/2)
		_, _ = binary.Decode(content, binary.BigEndian, units)
		part.Text = string(utf16.Decode(units))
	}
	return part
}

// Receipt reports a part's state, such as DELIVRD, and returns the status of the answer.
func (s *SMSC) Receipt(part Part, state string) (status uint32) {
	text := "id:" + part.ID + " sub:001 dlvrd:001 submit date:2601011200 done date:2601011201 stat:" + state + " err:000 text:"
	return s.Request(Deliver(part.To, 0x04, 0, []byte(text)))[0].Status
}

// Reply sends a short text from a number, and returns the status of the answer.
func (s *SMSC) Reply(from, text string) (status uint32) {
	content, _ := binary.Append(nil, binary.BigEndian, utf16.Encode([]rune(text)))
	return s.Request(Deliver(from, 0, 8, content))[0].Status
}

// Deliver makes a deliver_sm from an international number. Options are whole optional parameters.
func Deliver(from string, class, coding byte, content []byte, options ...byte) PDU {
	return PDU{Command: deliverSM, Body: slices.Concat(
		[]byte("\x00\x01\x01"+strings.TrimPrefix(from, "+")+"\x00\x00\x0110690\x00"),
		[]byte{class, 0, 0, 0, 0, 0, 0, coding, 0, byte(len(content))}, content, options, //nolint:gosec // Tests keep it short.
	)}
}

// Request waits for a client to bind, writes to the newest, and returns its answers.
func (s *SMSC) Request(requests ...PDU) (answers []PDU) {
	var awaited []chan PDU
	require.Eventually(s.t, func() bool {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if len(s.bound) == 0 {
			return false
		}
		for _, request := range requests {
			s.sequence++
			request.Sequence = s.sequence
			s.awaited[s.sequence] = make(chan PDU, 1)
			awaited = append(awaited, s.awaited[s.sequence])
			write(s.bound[len(s.bound)-1], request)
		}
		return true
	}, timeout, time.Millisecond, "no client has bound")
	for _, answer := range awaited {
		select {
		case pdu := <-answer:
			answers = append(answers, pdu)
		case <-time.After(timeout):
			require.FailNow(s.t, "the client does not answer")
		}
	}
	return answers
}
