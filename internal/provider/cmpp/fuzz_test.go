package cmpp

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/session"
)

func FuzzDecoder(f *testing.F) {
	zeros := func(count int) string { return strings.Repeat("\x00", count) }
	const id = "\xc8\xa5\x00\x00\x00\x01\x00\x01"
	for _, body := range []string{
		id + zeros(34) + "13800138000" + zeros(10) + "\x01\x3c" + id + "DELIVRD" + zeros(45+8),
		id + zeros(34) + "13800138000" + zeros(22) + "\x01\x47" + id + "MK:0001" + zeros(56+20),
		id + zeros(32) + "\x01\x08" + "13800138000" + zeros(10) + "\x00\x08\x05\x00\x03\x01\x02\x01\x90\x00" + zeros(8),
		id + "\x00", id + "\x00\x00\x00\x08", zeros(18), zeros(21), "",
	} {
		f.Add(session.Dialect{}.Append(nil, session.PDU{Command: deliver, Sequence: 1, Body: []byte(body)}))
	}
	f.Add([]byte("\x00\x00\x00\x0b"))
	f.Fuzz(func(t *testing.T, wire []byte) {
		for _, p := range []*protocol{{Version: "2.0"}, {Version: "3.0"}} {
			pdu, err := p.Dialect().Read(bytes.NewReader(wire))
			if err != nil {
				return
			}
			require.True(t, bytes.HasPrefix(wire, p.Dialect().Append(nil, pdu)))
			require.Regexp(t, `^\w{0,30}$`, p.ParseBindResponse(pdu))
			if p.ParseSubmitResponse(pdu).Outcome == provider.Accepted {
				require.Zero(t, pdu.Body[len(pdu.Body)-1])
			}
			delivery, readable := p.ParseDeliver(pdu)
			if delivery.Receipt != nil {
				require.Regexp(t, `^[1-9]\d* [ -~]{1,7}$`, delivery.Receipt.Reference+" "+delivery.Receipt.Code)
			}
			if readable && delivery.Segment != nil {
				require.True(t, utf8.ValidString(delivery.Segment.From+delivery.Segment.Coding.Decode(delivery.Segment.Data)))
			}
			_, due := p.Respond(pdu, session.AckMalformed)
			require.True(t, due)
			_, due = p.Respond(pdu, session.AckRetry)
			require.False(t, due, "what is not stored gets no answer")
		}
	})
}
