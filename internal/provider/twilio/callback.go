package twilio

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // Twilio signs with it, and as an HMAC it is sound.
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

var (
	// finalStatuses maps each final status to whether the message was delivered.
	finalStatuses = map[string]bool{"delivered": true, "read": true, "undelivered": false, "failed": false, "canceled": false}
	standardPorts = map[string]string{"http": "80", "https": "443"}
)

// Acknowledgement is TwiML that sends nothing back.
func (*sender) Acknowledgement() (contentType, body string) {
	return "text/xml", `<?xml version="1.0" encoding="UTF-8"?><Response/>`
}

func (s *sender) ReadCallback(request provider.CallbackRequest) (provider.Inbound, error) {
	form, formErr := url.ParseQuery(string(request.Body))
	address, addressErr := url.Parse(request.URL)
	if formErr != nil || addressErr != nil {
		return provider.Inbound{}, provider.ErrMalformed.New("it is not a form")
	}
	if !slices.ContainsFunc(urlVariants(request.URL, address), func(signed string) bool {
		return hmac.Equal([]byte(request.Header.Get("X-Twilio-Signature")), []byte(signature(s.config.Token, signed, form)))
	}) {
		return provider.Inbound{}, provider.ErrBadSignature.New()
	}
	switch status := form.Get("MessageStatus"); {
	case status != "" && status != "received":
		return provider.Inbound{Receipts: receipts(address.Query().Get("id"), form.Get("To"), status, form.Get("ErrorCode"))}, nil
	case !form.Has("Body"):
		return provider.Inbound{}, provider.ErrMalformed.New("it has neither MessageStatus nor Body")
	case !smsapi.IsRecipient(form.Get("From")): // A short code or another kind of channel, to which nothing was sent.
		return provider.Inbound{}, nil
	}
	return provider.Inbound{Replies: []provider.Reply{{
		From: form.Get("From"), Text: form.Get("Body"), Reference: form.Get("MessageSid"), OptOut: strings.EqualFold(form.Get("OptOutType"), "STOP"),
	}}}, nil
}

// receipts returns none for a status that is not final, or for one with no ID, which is about another program's
// message.
func receipts(id, to, status, errorCode string) []provider.Receipt {
	delivered, final := finalStatuses[status]
	if !final || id == "" {
		return nil
	}
	if delivered || errorCode == "" {
		return []provider.Receipt{{ID: id, Delivered: delivered, Code: status}}
	}
	result, _ := codeTable.Classify(errorCode)
	receipt := provider.Receipt{ID: id, Code: result.Code, Fault: result.Fault}
	if result.Fault == provider.OptedOut {
		receipt.To = to
	}
	return []provider.Receipt{receipt}
}

// urlVariants returns a URL with and without its port, since Twilio may sign either. The fragment is never posted, and
// should not be signed, but a STOP must not be refused if it is.
func urlVariants(raw string, parsed *url.URL) []string {
	other := parsed.Host + ":" + standardPorts[parsed.Scheme]
	if port := parsed.Port(); port != "" {
		other = strings.TrimSuffix(parsed.Host, ":"+port)
	}
	other = strings.Replace(raw, parsed.Host, other, 1)
	return []string{raw, other, raw + retryFragment, other + retryFragment}
}

func signature(token, address string, form url.Values) string {
	mac := hmac.New(sha1.New, []byte(token))
	mac.Write([]byte(address))
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range slices.Compact(slices.Sorted(slices.Values(form[name]))) {
			mac.Write([]byte(name + value))
		}
	}
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
