package mail

import (
	netmail "net/mail"
	"net/url"
	"strings"
	"unicode"

	gomail "github.com/wneessen/go-mail"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

const (
	maxAddressLength = 254
	maxSubjectLength = 200
)

// isAddress allows one bare address in ASCII, which goes into a command or a header as it is.
func isAddress(text string) bool {
	parsed, err := netmail.ParseAddress(text)
	return err == nil && parsed.Address == text && len(text) <= maxAddressLength &&
		!strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

func domainOf(address *netmail.Address) string {
	return address.Address[strings.LastIndex(address.Address, "@")+1:]
}

func compose(from *netmail.Address, m provider.Message) *gomail.Msg {
	subject := strings.FieldsFunc(m.Subject, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	msg.FromMailAddress(from)
	msg.ToMailAddress(&netmail.Address{Address: m.To})
	msg.Subject(provider.Truncate(strings.Join(subject, " "), maxSubjectLength))
	// The Message-ID is the same on every attempt, so that a mailbox can drop a repeat.
	msg.SetMessageIDWithValue(url.QueryEscape(m.ID) + "@" + domainOf(from))
	msg.SetGenHeader("Auto-Submitted", "auto-generated") // No out-of-office replies.
	msg.SetBodyString(gomail.TypeTextPlain, m.Text)
	return msg
}
