package smpp

import (
	"regexp"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

var (
	anyField = regexp.MustCompile(`(?i)(?:(?:submit|done) )?\w+ ?[:=] ?[^\s,;\x00]*|[\s,;\x00]`)
	// No person writes this.
	receiptDate = regexp.MustCompile(`(?i)(?:submit|done)[ _]?date ?[:=] ?\d{4}`)
)

// isReceipt tells a receipt from a reply. Providers mark receipts in several ways or not at all. An ambiguous
// deliver_sm counts as a reply, since a lost opt-out costs more than a lost receipt.
func (d deliver) isReceipt() bool {
	text := d.receiptText()
	parsed := parseReceiptText(text)
	tagged := len(d.options[tagReceiptedID]) > 0 && len(d.options[tagState]) > 0 // Some SMSCs give a reply's own ID in the first.
	marked := d.class&(classReceipt|classAcknowledgement|classIntermediate) != 0
	switch hasFields := parsed.id != "" || parsed.state != ""; {
	case marked && (tagged || hasFields), tagged && hasFields:
		return true
	case marked, tagged:
		return d.intent() == sms.Harmless
	case parsed.id == "" || parsed.state == "":
		return false
	}
	fields := withoutQuote(text)
	if anyField.ReplaceAllString(fields, "") != "" || sms.IntentOf(fields) != sms.Harmless {
		return false
	}
	// What a whole receipt quotes is our own message, which may well speak of STOP.
	return receiptDate.MatchString(fields) || d.intent() == sms.Harmless && isState(parsed.state)
}

func (d deliver) intent() sms.Intent {
	segment, readable := d.segment()
	if !readable {
		return sms.Harmless
	}
	return sms.IntentOf(segment.Coding.Decode(segment.Data))
}
