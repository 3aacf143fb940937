package smpp

import (
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/provider/session"
)

const (
	genericNack       = session.ResponseBit
	submitSM          = 0x04
	deliverSM         = 0x05
	unbind            = 0x06
	bindTransceiver   = 0x09
	enquireLink       = 0x15
	alertNotification = 0x102

	version = 0x34
)

// The values of command_status.
const (
	statusOK             = 0x00
	statusMessageLength  = 0x01
	statusCommand        = 0x03
	statusNotBound       = 0x04
	statusAlreadyBound   = 0x05
	statusSystemError    = 0x08
	statusSource         = 0x0a
	statusDestination    = 0x0b
	statusBindFailed     = 0x0d
	statusPassword       = 0x0e
	statusSystemID       = 0x0f
	statusQueueFull      = 0x14
	statusServiceType    = 0x15
	statusSubmitFailed   = 0x45
	statusSourceTON      = 0x48
	statusSourceNPI      = 0x49
	statusDestinationTON = 0x50
	statusDestinationNPI = 0x51
	statusThrottled      = 0x58
	statusTemporary      = 0x64
	statusPermanent      = 0x65
	statusRejected       = 0x66
	statusUnknownError   = 0xff
)

// The bits of esm_class, and the values of data_coding.
const (
	classReceipt, classAcknowledgement, classIntermediate, classHeader = 0x04, 0x08, 0x20, 0x40

	codingDefault, codingASCII, codingLatin1, codingUCS2, codingGB = 0, 1, 3, 8, 15
)

func codeOf(status uint32) string { return fmt.Sprintf("smpp_0x%02X", status) }

func appendCString(body []byte, text string) []byte { return append(append(body, text...), 0) }

func (*protocol) Dialect() session.Dialect {
	return session.Dialect{HasStatus: true, Deliver: deliverSM, EnquireLink: enquireLink, Unbind: unbind}
}

func (p *protocol) BindRequests() []session.PDU {
	body := appendCString(appendCString(appendCString(nil, p.SystemID), p.Password), p.SystemType)
	return []session.PDU{{Command: bindTransceiver, Body: appendCString(append(body, version, tonUnknown, npiUnknown), "")}}
}

func (*protocol) ParseBindResponse(response session.PDU) string {
	switch status := response.Status; {
	case status == statusOK && response.Command != genericNack:
		return ""
	case status == statusBindFailed, status == statusPassword, status == statusSystemID:
		return session.BadCredentials
	case status == statusAlreadyBound:
		return "already_bound"
	default:
		return codeOf(status)
	}
}

func (*protocol) Respond(request session.PDU, ack session.Ack) (session.PDU, bool) {
	if ack == session.AckUnsupported {
		return session.PDU{Command: genericNack, Status: statusCommand, Sequence: request.Sequence}, request.Command != alertNotification
	}
	if request.Command != deliverSM {
		return request.Response(statusOK, nil), true
	}
	var status uint32
	switch ack {
	case session.AckRetry:
		status = statusTemporary
	case session.AckMalformed:
		status = statusPermanent
	}
	return request.Response(status, appendCString(nil, "")), true
}
