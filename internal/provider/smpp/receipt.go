package smpp

import (
	"bytes"
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/session"
)

// idBase is how a provider writes message IDs, in submit_sm_resp or in receipts.
type idBase string

const (
	asText    idBase = "text"
	asDecimal idBase = "decimal"
	asHex     idBase = "hex"

	maxIDLength = 100
	// A length beyond this is a printable character.
	maxHeaderLength = ' '
)

func isID(id string) bool { return len(id) <= maxIDLength && session.IsPrintableASCII(id) }

// reference normalises an ID, so that it is the same in a submit_sm_resp and in a receipt.
func (b idBase) reference(id string) string {
	id = strings.TrimSpace(id)
	if id == "" || strings.Trim(id, "0123456789abcdefABCDEF") != "" {
		return id
	}
	if number, isNumber := new(big.Int).SetString(id, 16); isNumber && b == asHex {
		return number.String()
	}
	return cmp.Or(strings.TrimLeft(strings.ToLower(id), "0"), "0")
}

var (
	// What follows is the start of the message, which could spell any field.
	quotedText   = regexp.MustCompile(`(?i)(?:^|[\s,;])text ?[:=]`)
	receiptField = regexp.MustCompile(`(?i)(?:^|[\s,;])(id|stat|status|state|err|error) ?[:=] ?([^\s,;\x00]*)`)
	// These are too short to hold a phone number.
	carrierState = regexp.MustCompile(`^[A-Z]{2}:\d{4}$`)
	errorCode    = regexp.MustCompile(`^[0-9A-Za-z]{1,5}$`)

	// stateNames are the values of message_state.
	stateNames = []string{"SCHEDULED", "ENROUTE", "DELIVRD", "EXPIRED", "DELETED", "UNDELIV", "ACCEPTD", "UNKNOWN", "REJECTD", "SKIPPED"}

	deliveredStates = []string{"DELIVRD", "DELIVERED"}
	openStates      = []string{"ENROUTE", "ACCEPTD", "ACCEPTED", "SCHEDULED", "BUFFRED", "BUFFERED", "SUBMITTED", "SENT", "UNKNOWN"}
	failedStates    = []string{"UNDELIV", "UNDELIVERED", "UNDELIVERABLE", "FAILED", "EXPIRED", "DELETED", "REJECTD", "REJECTED", "SKIPPED"}

	// unknownSubscriber is GSM's error 1, as a network_error_code.
	unknownSubscriber = []byte{3, 0, 1}
)

func isState(word string) bool {
	return slices.Contains(slices.Concat(deliveredStates, openStates, failedStates), word) || carrierState.MatchString(word)
}

// receiptText is the fields of a receipt's short_message.
type receiptText struct{ id, state, err string }

func (d deliver) receiptText() string {
	content := session.Segment{Data: d.content}
	// Some SMSCs only copy the UDHI flag of the part that they report, and the text then has no header.
	if d.class&classHeader == 0 || !content.CutHeader() || len(d.content)-len(content.Data) > maxHeaderLength || d.content[0] == 0 {
		content.Data = d.content
	}
	if bytes.HasPrefix(content.Data, []byte{0}) { // A receipt's data_coding is often that of the message, so it is ignored.
		return session.UCS2.Decode(content.Data)
	}
	return session.Latin1.Decode(content.Data)
}

func withoutQuote(text string) string {
	if quote := quotedText.FindStringIndex(text); quote != nil {
		return text[:quote[0]]
	}
	return text
}

func parseReceiptText(text string) (parsed receiptText) {
	for _, field := range receiptField.FindAllStringSubmatch(withoutQuote(text), -1) {
		switch name, value := strings.ToLower(field[1]), field[2]; {
		case name == "id":
			parsed.id = cmp.Or(parsed.id, value)
		case strings.HasPrefix(name, "stat"):
			parsed.state = cmp.Or(parsed.state, strings.ToUpper(value))
		case parsed.err == "" && errorCode.MatchString(value):
			parsed.err = value
		}
	}
	return parsed
}

// receipt returns nil for a state that does not say whether the message arrived.
func (p *protocol) receipt(d deliver) (receipt *provider.Receipt, readable bool) {
	text := parseReceiptText(d.receiptText())
	id, base, state := text.id, p.ReceiptIDs, text.state
	// receipted_message_id repeats the ID of the submit_sm_resp, unless the provider has only copied the text's ID into
	// it.
	if tagged := strings.TrimRight(string(d.options[tagReceiptedID]), "\x00"); tagged != "" && tagged != id {
		id, base = tagged, p.SubmitIDs
	}
	if tagged := d.options[tagState]; len(tagged) == 1 && int(tagged[0]) < len(stateNames) {
		state = stateNames[tagged[0]]
	}
	if strings.TrimSpace(id) == "" || !isID(id) {
		return nil, false
	}
	switch {
	case slices.Contains(deliveredStates, state):
		return &provider.Receipt{Reference: base.reference(id), Delivered: true, Code: "DELIVRD"}, true
	case slices.Contains(openStates, state):
		return nil, true
	case !isState(state):
		return nil, false
	}
	receipt = &provider.Receipt{Reference: base.reference(id), Code: state}
	if strings.Trim(text.err, "0") != "" {
		receipt.Code += ":" + text.err
	}
	receipt.Fault = p.NumberFault(receipt.Code, state, text.state)
	if bytes.Equal(d.options[tagNetworkError], unknownSubscriber) {
		receipt.Fault = provider.Dead
	}
	return receipt, true
}
