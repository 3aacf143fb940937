package apptest

import (
	"strings"
	"time"
)

// SendMessage submits a single message whose variable code is 042917, and returns its ID.
func (s *Shop) SendMessage(template, number string) string {
	s.T.Helper()
	return s.Create("/messages", Object{"phone": number, "template_id": template, "variables": Object{"Code": "042917"}})
}

// AwaitMessage waits until a message is neither pending nor sending, and returns it.
func (s *Shop) AwaitMessage(id string) (message Object) {
	s.T.Helper()
	Until(s.T, "the message has an outcome", func() bool {
		message = s.Call("GET /messages/"+id, nil)
		return message["state"] != "pending" && message["state"] != "sending"
	})
	return message
}

// AwaitOutcome is like AwaitMessage, but returns the state and the reason, such as "suppressed blacklist".
func (s *Shop) AwaitOutcome(id string) string {
	s.T.Helper()
	message := s.AwaitMessage(id)
	return strings.TrimSpace(message["state"].(string) + " " + message["reason"].(string))
}

// MessageTime returns the time that the log shows for a message.
func MessageTime(message Object) time.Time {
	at, _ := time.Parse(time.RFC3339, message["at"].(string))
	return at
}
