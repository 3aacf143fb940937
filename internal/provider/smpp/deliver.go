package smpp

import (
	"bytes"
	"encoding/binary"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/provider/session"
)

// The tags of optional parameters.
const (
	tagReceiptedID  = 0x001e
	tagReference    = 0x020c
	tagTotal        = 0x020e
	tagIndex        = 0x020f
	tagNetworkError = 0x0423
	tagPayload      = 0x0424
	tagState        = 0x0427
)

// deliver holds the fields of a deliver_sm that the adapter uses.
type deliver struct {
	ton, class, coding byte
	source             string
	content            []byte
	options            map[uint16][]byte
}

func readDeliver(body []byte) (d deliver, readable bool) {
	fields := session.Cursor{Rest: body}
	fields.CString() // service_type
	d.ton = fields.Take(2)[0]
	d.source = fields.CString()
	fields.Take(2)
	fields.CString() // destination_addr
	d.class = fields.Take(3)[0]
	fields.CString() // schedule_delivery_time
	fields.CString() // validity_period
	d.coding = fields.Take(4)[2]
	d.content = fields.LengthPrefixed()
	d.options = map[uint16][]byte{}
	for len(bytes.TrimLeft(fields.Rest, "\x00")) > 0 { // Some SMSCs end the text with a zero that they do not count.
		tag := binary.BigEndian.Uint16(fields.Take(2))
		size := binary.BigEndian.Uint16(fields.Take(2))
		d.options[tag] = fields.Take(int(size))
	}
	if len(d.content) == 0 {
		d.content = d.options[tagPayload]
	}
	return d, !fields.Short
}

func (p *protocol) ParseDeliver(request session.PDU) (session.Delivery, bool) {
	d, readable := readDeliver(request.Body)
	switch {
	case !readable:
		return session.Delivery{}, false
	case d.isReceipt():
		receipt, readable := p.receipt(d)
		// A notice of progress, or a handset's acknowledgement, need not have the form of a receipt.
		return session.Delivery{Receipt: receipt}, readable || d.class&(classAcknowledgement|classIntermediate) != 0
	default:
		segment, readable := d.segment()
		return session.Delivery{Segment: segment}, readable
	}
}

func (d deliver) segment() (segment *session.Segment, readable bool) {
	coding, isText := codingOf(d.coding)
	isText = isText || session.IsPrintableASCII(string(d.content)) // Some SMSCs pass on ASCII as octets of no alphabet.
	if !isText || d.source == "" || !session.IsPrintableASCII(d.source) {
		return nil, false
	}
	segment = &session.Segment{From: d.source, Coding: coding, Data: d.content}
	if d.ton == tonInternational {
		if number, err := phone.Parse("+"+d.source, ""); err == nil {
			segment.From = string(number)
		}
	}
	reference, total, index := d.options[tagReference], d.options[tagTotal], d.options[tagIndex]
	if len(reference) == 2 && len(total) == 1 && len(index) == 1 {
		segment.Reference, segment.Total, segment.Index = binary.BigEndian.Uint16(reference), total[0], index[0]
	}
	readable = d.class&classHeader == 0 || segment.CutHeader()
	// GSM has seven bits. With eight, the default alphabet of a gateway on the mainland is GB, where others' is Latin-1.
	if number, _ := phone.Parse(segment.From, "CN"); coding == session.GSM && number.Mainland() && session.HasEightBits(segment.Data) {
		segment.Coding = session.GB
	}
	return segment, readable
}

func codingOf(value byte) (coding session.Coding, isText bool) {
	const classBits = 0x03 // GSM's own values also say where a handset is to keep the message.
	switch {
	case value == codingDefault, value&^classBits == 0x10, value&^classBits == 0xf0:
		return session.GSM, true
	case value == codingASCII, value == codingLatin1:
		return session.Latin1, true
	case value == codingUCS2, value&^classBits == 0x18:
		return session.UCS2, true
	default:
		return session.GB, value == codingGB // Mainland gateways borrow it from CMPP.
	}
}
