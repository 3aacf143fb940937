package ledger

import (
	"encoding/base64"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
)

// A note's personal part has a link that acts in its reader's name, so the ledger and its backups hold it encrypted.
const personalSealContext, personalPrefix = "personal part of a note", "sealed:"

// valuesOf returns a note as it is stored. The personal part goes last, where a release that cannot open it reads nothing.
func (tx *Tx) valuesOf(notification messaging.Notification) []string {
	if notification.Personal == "" {
		return notification.Values()
	}
	sealed := tx.ledger.Keys.Seal(personalSealContext, []byte(notification.Personal))
	notification.Personal = ""
	return append(notification.Values(), personalPrefix+base64.RawStdEncoding.EncodeToString(sealed))
}

// UnsealNotification reads a message to staff with its personal part. If that is damaged the note goes without.
func (l *Ledger) UnsealNotification(m *messaging.Message) messaging.Notification {
	notification := m.Notification()
	if len(m.Values) == 0 {
		return notification
	}
	if text, isSealed := strings.CutPrefix(m.Values[len(m.Values)-1], personalPrefix); isSealed {
		sealed, _ := base64.RawStdEncoding.DecodeString(text)
		personal, _ := l.Keys.Unseal(personalSealContext, sealed)
		notification.Personal = string(personal)
	}
	return notification
}
