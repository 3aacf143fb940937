package cmpp

import (
	"cmp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/session"
)

// minReportSize is the size of a status report in 2.0, which some 3.0 gateways also use.
const minReportSize, stateSize = 60, 7

func (p *protocol) ParseDeliver(request session.PDU) (session.Delivery, bool) {
	size, fields := p.layout(), session.Cursor{Rest: request.Body}
	id := referenceOf(fields.Take(idSize))
	fields.Take(sourceSize + serviceSize + 1) // Dest_Id, Service_Id, TP_pid
	hasHeader := fields.Byte() != 0           // TP_udhi
	format := fields.Byte()                   // Msg_Fmt
	from := fields.Padded(size.number)        // Src_terminal_Id
	fields.Take(size.numberType)
	isReport := fields.Byte() != 0 // Registered_Delivery
	content := fields.LengthPrefixed()
	if fields.Short || len(fields.Rest) > size.tail {
		return session.Delivery{}, false
	}
	if isReport {
		receipt, readable := p.parseReport(content)
		return session.Delivery{Receipt: receipt}, readable
	}
	if from == "" || !session.IsPrintableASCII(from) {
		return session.Delivery{}, false
	}
	number, _ := phone.Parse(from, "CN") // A sender that is not a mobile number is kept as it came.
	segment := &session.Segment{From: cmp.Or(string(number), from), ID: id, Data: content}
	if abroad, err := phone.Parse("+"+from, ""); err == nil && string(abroad) != segment.From {
		segment.OrFrom = string(abroad)
	}
	switch format {
	case formatUCS2:
		segment.Coding = session.UCS2
	case formatASCII, formatGB: // GB holds ASCII, and gateways mistake the one for the other.
		segment.Coding = session.GB
	default:
		return session.Delivery{}, false
	}
	readable := !hasHeader || segment.CutHeader()
	return session.Delivery{Segment: segment}, readable
}

// parseReport returns nil for a state that does not say whether the message arrived. Every carrier-specific state is a
// failure.
func (p *protocol) parseReport(content []byte) (receipt *provider.Receipt, readable bool) {
	fields := session.Cursor{Rest: content}
	id := referenceOf(fields.Take(idSize))
	state := fields.Padded(stateSize)
	if len(content) < minReportSize || id == "" || state == "" || !session.IsPrintableASCII(state) {
		return nil, false
	}
	state = strings.ToUpper(state)
	switch state {
	case "ACCEPTD", "ENROUTE", "UNKNOWN":
		return nil, true
	case "DELIVRD":
		return &provider.Receipt{Reference: id, Delivered: true, Code: state}, true
	default:
		return &provider.Receipt{Reference: id, Code: state, Fault: p.NumberFault(state)}, true
	}
}
