package cmpp

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/session"
)

// The values of Result. From 9 on, 2.0 leaves their meaning to the gateway.
const (
	resultOK          = 0
	resultStructure   = 1
	resultCommand     = 2
	resultLength      = 4
	resultFeeCode     = 5
	resultTooLong     = 6
	resultService     = 7
	resultFlowControl = 8
	resultSource      = 10
	resultCompany     = 11
	resultDestination = 13
)

const (
	maxASCIILength = 159
	chargeSender   = 2
	freeOfCharge   = "01" + "000000"
	timeSize       = 17
)

// split falls back to UCS-2 for a text abroad that is billed as GSM and cannot go as ASCII, since CMPP has no GSM.
func (p *protocol) split(message provider.Message) (format byte, parts []string, encode func(string) []byte) {
	alphabet, parts := p.Split(message.Text, phone.Number(message.To).Mainland())
	if alphabet == sms.GSM && utf8.RuneCountInString(message.Text) == len(message.Text) && (len(parts) > 1 || len(message.Text) <= maxASCIILength) {
		return formatASCII, parts, func(part string) []byte { return []byte(part) }
	}
	_, parts = p.Split(message.Text, true)
	return formatUCS2, parts, session.EncodeUCS2
}

func (p *protocol) EncodeSubmits(message provider.Message, reference byte) []session.PDU {
	format, parts, encode := p.split(message)
	var hasHeader byte
	if len(parts) > 1 {
		hasHeader = 1
	}
	to, mainland := strings.CutPrefix(message.To, "+86")
	if !mainland {
		to = "00" + strings.TrimPrefix(to, "+")
	}
	size := p.layout()
	var pdus []session.PDU
	for i, content := range session.EncodeParts(parts, reference, encode) {
		body := appendPadded(nil, "", idSize)
		body = append(body, byte(len(parts)), byte(i+1)) //nolint:gosec // Send refuses more parts.
		body = append(body, 1, 0)                        // Registered_Delivery asks for a report, and Msg_level is the lowest.
		body = appendPadded(body, p.ServiceID, serviceSize)
		body = appendPadded(append(body, chargeSender), "", size.number+size.numberType)
		body = append(body, 0, hasHeader, format)
		body = append(appendPadded(body, cmp.Or(p.Company, p.Account), accountSize), freeOfCharge...)
		body = appendPadded(body, "", 2*timeSize) // ValId_Time and At_Time: the gateway's default validity, and no delay.
		body = appendPadded(body, p.Source, sourceSize)
		body = appendPadded(append(body, 1), to, size.number+size.numberType)
		body = append(append(body, byte(len(content))), content...) //nolint:gosec // A part has at most 159 bytes.
		pdus = append(pdus, session.PDU{Command: submit, Body: appendPadded(body, "", size.tail)})
	}
	return pdus
}

func (p *protocol) ParseSubmitResponse(response session.PDU) provider.Result {
	if len(response.Body) != idSize+p.layout().result {
		return provider.Result{Outcome: provider.Unknown, Code: provider.Unreadable}
	}
	value := decodeUint(response.Body[idSize:])
	// A gateway's own result may be about the message or the account. Refused costs a few messages if it is the account.
	result := provider.Result{Outcome: provider.Refused, Code: "cmpp_" + strconv.FormatUint(value, 10)}
	switch value {
	case resultOK:
		result = provider.Result{Outcome: provider.Accepted}
		if id := referenceOf(response.Body[:idSize]); id != "" {
			result.References = []string{id}
		}
	case resultFlowControl:
		result = provider.Result{Outcome: provider.NotTaken, Code: session.Throttled}
	case resultCommand, resultFeeCode, resultService:
		result.Outcome = provider.NotTaken
	case resultSource, resultCompany:
		if p.Version == "3.0" {
			result.Outcome = provider.NotTaken
		}
	case resultLength, resultTooLong, resultDestination:
		result.Outcome = provider.Rejected
	}
	return p.ApplyNotTaken(value, result)
}

// referenceOf reads a Msg_Id, which from August on is too large for an int64. Zero names no message.
func referenceOf(id []byte) string {
	if decodeUint(id) == 0 {
		return ""
	}
	return strconv.FormatUint(decodeUint(id), 10)
}
