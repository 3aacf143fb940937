package smpp

import (
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/session"
)

func (p *protocol) EncodeSubmits(message provider.Message, reference byte) []session.PDU {
	alphabet, parts := p.Split(message.Text, phone.Number(message.To).Mainland())
	coding, encode := byte(codingDefault), sms.EncodeGSM
	if alphabet == sms.UCS2 {
		coding, encode = codingUCS2, session.EncodeUCS2
	}
	var class byte
	if len(parts) > 1 {
		class = classHeader
	}
	ton, npi, source := p.sender()
	var pdus []session.PDU
	for _, content := range session.EncodeParts(parts, reference, encode) {
		body := appendCString(append(appendCString(nil, p.ServiceType), ton, npi), source)
		body = appendCString(append(body, tonInternational, npiE164), strings.TrimPrefix(message.To, "+"))
		body = append(body, class, 0, 0)                  // No protocol ID, no priority.
		body = appendCString(appendCString(body, ""), "") // schedule_delivery_time and validity_period: no delay, and the provider's default.
		body = append(body, 1, 0, coding, 0)              // registered_delivery, replace_if_present_flag, data_coding and sm_default_msg_id.
		body = append(body, byte(len(content)))           //nolint:gosec // A part has at most 160 bytes.
		pdus = append(pdus, session.PDU{Command: submitSM, Body: append(body, content...)})
	}
	return pdus
}

func (p *protocol) ParseSubmitResponse(response session.PDU) provider.Result {
	if response.Status != statusOK {
		return p.ApplyNotTaken(uint64(response.Status), resultOfStatus(response.Status))
	}
	body := session.Cursor{Rest: response.Body}
	switch id := body.CString(); {
	case response.Command == genericNack || body.Short || !isID(id):
		return provider.Result{Outcome: provider.Unknown, Code: provider.Unreadable}
	case strings.TrimSpace(id) == "":
		return provider.Result{Outcome: provider.Accepted}
	default:
		return provider.Result{Outcome: provider.Accepted, References: []string{p.SubmitIDs.reference(id)}}
	}
}

func resultOfStatus(status uint32) provider.Result {
	// A vendor's own status may be about the message or the account. Refused costs a few messages if it is the account.
	result := provider.Result{Outcome: provider.Refused, Code: codeOf(status)}
	switch status {
	case statusThrottled, statusQueueFull:
		result = provider.Result{Outcome: provider.NotTaken, Code: session.Throttled}
	case statusNotBound:
		result = provider.Result{Outcome: provider.NotTaken, Code: session.Unbound}
	case statusCommand, statusSource, statusSourceTON, statusSourceNPI, statusDestinationTON, statusDestinationNPI,
		statusServiceType, statusBindFailed, statusPassword, statusSystemID:
		result.Outcome = provider.NotTaken
	case statusDestination, statusMessageLength, statusPermanent, statusRejected:
		result.Outcome = provider.Rejected
	case statusSubmitFailed, statusTemporary:
		result.Outcome = provider.Retry
	case statusSystemError, statusUnknownError: // Like HTTP's 500, these may come after the message was passed on.
		result.Outcome = provider.Unknown
	}
	return result
}
