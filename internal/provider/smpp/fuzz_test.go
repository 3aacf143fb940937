package smpp

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/session"
	"github.com/hongyan-sms/hongyan/internal/provider/smpp/smpptest"
)

func checkReceipt(t *testing.T, receipt *provider.Receipt) {
	if receipt != nil {
		require.Regexp(t, `^[ -~]{1,128}$`, receipt.Reference)
		require.Regexp(t, `^[A-Z]{2,13}(:\w{1,5}){0,2}$`, receipt.Code)
	}
}

func FuzzDecoder(f *testing.F) {
	p := &protocol{SubmitIDs: asHex, ReceiptIDs: asDecimal}
	for _, seed := range []smpptest.PDU{
		smpptest.Deliver("+447400123456", 0x04, 0, []byte("id:16 stat:UNDELIV err:001"), []byte("\x00\x1e\x00\x0310\x00\x04\x27\x00\x01\x05")...),
		smpptest.Deliver("+8613800138000", 0x40, 8, []byte("\x05\x00\x03\x01\x02\x01\x90\x00")),
		smpptest.Deliver("+447400123456", 0, 0, nil, []byte("\x04\x24\x00\x04STOP\x02\x0c\x00\x02\x00\x01")...),
		{Command: submitSM | session.ResponseBit, Body: []byte("00AB\x00")},
		{Command: genericNack},
	} {
		f.Add(p.Dialect().Append(nil, session.PDU(seed)))
	}
	f.Add([]byte("\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, wire []byte) {
		pdu, err := p.Dialect().Read(bytes.NewReader(wire))
		if err != nil {
			return
		}
		require.True(t, bytes.HasPrefix(wire, p.Dialect().Append(nil, pdu)))
		require.False(t, pdu.Status != 0 && (p.ParseBindResponse(pdu) == "" || p.ParseSubmitResponse(pdu).Outcome == provider.Accepted))
		delivery, readable := p.ParseDeliver(pdu)
		checkReceipt(t, delivery.Receipt)
		if readable && delivery.Segment != nil {
			require.True(t, utf8.ValidString(delivery.Segment.From+delivery.Segment.Coding.Decode(delivery.Segment.Data)))
		}
	})
}

func FuzzReceiptText(f *testing.F) {
	for _, seed := range []string{
		"id:0000000016 sub:001 dlvrd:001 submit date:2601011200 done date:2601011201 stat:DELIVRD err:000 Text:hi",
		"ID=a-b,submitdate:260101120000,Status=failed,error=34", "id: stat: err: text:", "\x00i\x00d\x00:\x001", "id:1 stat:MK:0001",
	} {
		f.Add(seed)
	}
	p := &protocol{SubmitIDs: asDecimal, ReceiptIDs: asHex}
	f.Fuzz(func(t *testing.T, text string) {
		receipt, _ := p.receipt(deliver{content: []byte(text)})
		checkReceipt(t, receipt)
		require.Equal(t, parseReceiptText(text+" text:"), parseReceiptText(text+" text: id:1 stat:DELIVRD err:1"), "a message cannot forge a field")
	})
}
