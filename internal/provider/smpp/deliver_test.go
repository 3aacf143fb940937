package smpp_test

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smpp/smpptest"
)

func receipt(text, options string) smpptest.PDU {
	return smpptest.Deliver(abroad, 0x04, 0, []byte(text), []byte(options)...)
}

func TestReceiptsNameTheirPart(t *testing.T) {
	for _, c := range []struct{ submitBase, receiptBase, id, text, options string }{
		{"text", "text", "00AB12", "id:ab12 stat:DELIVRD", ""},
		{"text", "text", "0-Xy_z", "ID: 0-Xy_z submitdate:260101120000 Status=delivered Text:", ""},
		{"hex", "decimal", "10", "id:0000000016 stat:DELIVRD", ""},
		{"hex", "decimal", "FFFFFFFFFFFFFFFFF", "id:295147905179352825855 stat:DELIVRD", ""},
		{"decimal", "hex", "255", "id:FF stat:DELIVRD", ""},
		{"hex", "decimal", "10", "id:99 stat:UNDELIV", "\x00\x1e\x00\x0310\x00" + "\x04\x27\x00\x01\x02"},
		{"hex", "decimal", "10", "id:16 stat:DELIVRD", "\x00\x1e\x00\x0316\x00"},
		{"text", "text", "7", "", "\x04\x24\x00\x11id:7 stat:DELIVRD"},
	} {
		smsc, sender, inbox := start(t, "submit_id_base", c.submitBase, "receipt_id_base", c.receiptBase)
		smsc.Script(func(smpptest.Part) *smpptest.PDU { return smpptest.Accept(smpptest.Part{ID: c.id}) })
		result := send(t, sender, abroad, "hi")
		require.Zero(t, smsc.Request(receipt(c.text, c.options))[0].Status, c.text)
		inbound, _ := inbox.Seen()
		require.Equal(t, []provider.Receipt{{Reference: result.References[0], Delivered: true, Code: "DELIVRD"}}, inbound.Receipts, c.text)
	}
}

func TestWhatArrivesDuringAStoreSharesTheNext(t *testing.T) {
	smsc, sender, inbox := start(t)
	release := inbox.Hold()
	defer release()
	var requests []smpptest.PDU
	var want provider.Inbound
	for i := 1; i <= 100; i++ {
		id := strconv.Itoa(i)
		requests = append(requests, receipt("id:"+id+" stat:DELIVRD", ""), smpptest.Deliver(abroad, 0, 0, []byte("reply "+id)))
		want.Receipts = append(want.Receipts, provider.Receipt{Reference: id, Delivered: true, Code: "DELIVRD"})
		want.Replies = append(want.Replies, provider.Reply{From: abroad, Text: "reply " + id})
	}
	answers := make(chan []smpptest.PDU, 1)
	go func() { answers <- smsc.Request(requests...) }()
	require.Eventually(t, func() bool { return inbox.Stores() > 0 }, time.Minute, time.Millisecond)

	// The answer to an enquire_link shows that all before it has been read.
	require.Zero(t, smsc.Request(smpptest.PDU{Command: 0x15})[0].Status)
	require.Equal(t, provider.Accepted, send(t, sender, abroad, "hi").Outcome)
	require.Empty(t, answers)
	release()
	for _, answer := range <-answers {
		require.Zero(t, answer.Status)
	}
	require.LessOrEqual(t, inbox.Stores(), 2)
	inbound, _ := inbox.Seen()
	require.Equal(t, want, inbound)
}

func TestStates(t *testing.T) {
	smsc, _, inbox := start(t, "dead_codes", "MK:0001, undeliv:009")
	for _, response := range smsc.Request(
		receipt("id:1 stat:ENROUTE", ""), receipt("id:1 stat:ACCEPTD", ""), receipt("id:1 stat:UNKNOWN", ""),
		smpptest.Deliver(abroad, 0x20, 0, []byte("id:1 stat:ENROUTE")), smpptest.Deliver(abroad, 0x20, 0, []byte("in the queue")),
		receipt("id:2 stat:EXPIRED err:000 text:id:9 stat:DELIVRD err:1", ""),
		receipt("id:3 stat:UNDELIV err:009", ""),
		receipt("id:4 stat:MK:0001 err:13800138000", ""),
		receipt("id:5 stat:UNDELIV", "\x04\x23\x00\x03\x03\x00\x01"),
		receipt("id:6 stat:UNDELIV err:001", ""),
	) {
		require.Zero(t, response.Status)
	}
	inbound, malformed := inbox.Seen()
	require.Zero(t, malformed)
	require.Equal(t, []provider.Receipt{
		{Reference: "2", Code: "EXPIRED"},
		{Reference: "3", Code: "UNDELIV:009", Fault: provider.Dead},
		{Reference: "4", Code: "MK:0001", Fault: provider.Dead},
		{Reference: "5", Code: "UNDELIV", Fault: provider.Dead},
		{Reference: "6", Code: "UNDELIV:001"},
	}, inbound.Receipts)
}

const (
	wholeReceipt    = "id:7 sub:001 dlvrd:001 submit date:2601011200 done date:2601011201 stat:DELIVRD err:000 text:"
	idTag, stateTag = "\x00\x1e\x00\x027\x00", "\x04\x27\x00\x01\x02"
)

func TestAReceiptIsKnownHoweverItIsMarked(t *testing.T) {
	smsc, _, inbox := start(t)
	for i, c := range []struct {
		class         byte
		text, options string
	}{
		{0x08, wholeReceipt, ""},
		{0x20, wholeReceipt, ""},
		{0x24, wholeReceipt, ""},
		{0x20, "", idTag + stateTag},
		{0x44, wholeReceipt + "[Shop] a long message, quoted at length", ""},
		{0x44, "\x05\x00\x03\x09\x02\x01id:7 stat:DELIVRD", ""},
		{0, wholeReceipt, ""},
		{0, wholeReceipt + "Reply STOP to opt out", ""},
		{0, "id:7 stat:DELIVRD", ""},
		{0, "id:7 submitdate:2026-01-01 12:00:00 stat:DELIVRD mccmnc:23415", ""},
		{0, "", idTag + stateTag},
		{0, "Delivered", idTag + stateTag},
	} {
		require.Zero(t, smsc.Request(smpptest.Deliver(abroad, c.class, 0, []byte(c.text), []byte(c.options)...))[0].Status, c)
		inbound, _ := inbox.Seen()
		require.Empty(t, inbound.Replies, c)
		require.Len(t, inbound.Receipts, i+1, c)
		require.Equal(t, provider.Receipt{Reference: "7", Delivered: true, Code: "DELIVRD"}, inbound.Receipts[i], c)
	}
}

func TestAReplyIsNeverTakenForAReceipt(t *testing.T) {
	smsc, _, inbox := start(t)
	for i, c := range []struct {
		class         byte
		text, options string
	}{
		{0, "my order id:7 status:delivered but I have nothing", ""},
		{0, "id:7 status:where?", ""},
		{0, "id:7", ""},
		{0, "id:7 stat:DELIVRD STOP", ""},
		{0, "id:7 stat:DELIVRD text:STOP", ""},
		{0, "STOP " + wholeReceipt, ""},
		{0, "thanks", idTag},
		{0, "STOP", idTag + stateTag},
		{0x04, "STOP", ""},
		{0x08, "STOP", ""},
		{0x10, "yes", ""},
		{0x20, "STOP", ""},
		{0x20, "how do I unsubscribe?", ""},
		{0x04, "how do I unsubscribe?", ""},
		{0, "STOP", "\x00"},
	} {
		require.Zero(t, smsc.Request(smpptest.Deliver(abroad, c.class, 0, []byte(c.text), []byte(c.options)...))[0].Status, c)
		inbound, _ := inbox.Seen()
		require.Empty(t, inbound.Receipts, c)
		require.Len(t, inbound.Replies, i+1, c)
		require.Equal(t, c.text, inbound.Replies[i].Text)
	}
}

func TestAReplyInPlainOctetsIsRead(t *testing.T) {
	smsc, _, inbox := start(t)
	for _, coding := range []byte{2, 4} {
		require.Zero(t, smsc.Request(smpptest.Deliver(abroad, 0, coding, []byte("STOP")))[0].Status)
	}
	inbound, _ := inbox.Seen()
	require.Equal(t, []provider.Reply{{From: abroad, Text: "STOP"}, {From: abroad, Text: "STOP"}}, inbound.Replies)
}

func TestEightBitsInTheDefaultAlphabetAreGBOnTheMainland(t *testing.T) {
	smsc, _, inbox := start(t)
	smsc.Request(smpptest.Deliver(mainland, 0, 0, []byte("\xcd\xcb\xb6\xa9")))
	smsc.Request(smpptest.Deliver(abroad, 0, 0, []byte("arr\xeat")))
	inbound, _ := inbox.Seen()
	require.Equal(t, []provider.Reply{{From: mainland, Text: "退订"}, {From: abroad, Text: "arrêt"}}, inbound.Replies)
}

func TestReplies(t *testing.T) {
	reply := func(class, coding byte, content, options string) smpptest.PDU {
		return smpptest.Deliver(abroad, class, coding, []byte(content), []byte(options)...)
	}
	const sar = "\x02\x0c\x00\x02\x01\x07" + "\x02\x0e\x00\x01\x02" + "\x02\x0f\x00\x01"
	for want, requests := range map[string][]smpptest.PDU{
		"退订":     {reply(0, 8, "\x90\x00\x8b\xa2", "")},
		"拒收":     {reply(0, 15, "\xbe\xdc\xca\xd5", "")},
		"@5€":    {reply(0, 0, "\x005\x1b\x65", "")},
		"arrêt":  {reply(0, 3, "arr\xeat", "")},
		"café":   {reply(0, 0, "caf\xe9", "")},
		"narrow": {reply(0x40, 0, "\x05\x00\x03\x09\x02\x02row", ""), reply(0x40, 0, "\x05\x00\x03\x09\x02\x01nar", "")},
		"wide":   {reply(0x40, 0, "\x06\x08\x04\x01\x09\x02\x01wi", ""), reply(0x40, 0, "\x06\x08\x04\x01\x09\x02\x02de", "")},
		"tagged": {reply(0, 0, "tag", sar+"\x01"), reply(0, 0, "ged", sar+"\x02")},
	} {
		smsc, _, inbox := start(t)
		smsc.Request(requests...)
		inbound, _ := inbox.Seen()
		require.Equal(t, []provider.Reply{{From: abroad, Text: want}}, inbound.Replies)
	}
}

func TestWhatIsNotStoredIsAskedForAgain(t *testing.T) {
	smsc, _, inbox := start(t)
	inbox.Fail(errors.New("the database is down"))
	require.EqualValues(t, 0x64, smsc.Reply(mainland, "R"))
	inbox.Fail(nil)
	require.Zero(t, smsc.Reply(mainland, "R"))
	inbound, _ := inbox.Seen()
	require.Equal(t, []provider.Reply{{From: mainland, Text: "R"}}, inbound.Replies)
}

func TestMalformedRequestsHarmNothingElse(t *testing.T) {
	smsc, sender, inbox := start(t)
	broken := []smpptest.PDU{
		{Command: 5, Body: []byte("\x00\x01")},
		receipt("no fields", ""), receipt("id:1 stat:13800138000", ""), receipt("id:1 stat:DELIVRD", "\x00\x1e\xff\xff"),
		smpptest.Deliver(abroad, 0x40, 0, []byte("\x09\x00")), smpptest.Deliver(abroad, 0, 4, []byte{1}),
	}
	for _, response := range smsc.Request(broken...) {
		require.Equal(t, []uint32{0x80000005, 0x65}, []uint32{response.Command, response.Status})
	}
	nack := smsc.Request(smpptest.PDU{Command: 0x7777})[0]
	require.Equal(t, []uint32{0x80000000, 0x03}, []uint32{nack.Command, nack.Status})
	require.Eventually(t, func() bool { _, malformed := inbox.Seen(); return malformed == len(broken)+1 }, time.Minute, time.Millisecond)

	result := send(t, sender, abroad, "hi")
	require.Zero(t, smsc.Receipt(smsc.Taken()[0], "DELIVRD"))
	inbound, _ := inbox.Seen()
	require.Equal(t, provider.Inbound{Receipts: []provider.Receipt{{Reference: result.References[0], Delivered: true, Code: "DELIVRD"}}}, inbound)
	binds, _ := smsc.Binds()
	require.Equal(t, 1, binds)
}
