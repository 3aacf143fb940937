package ledger

import (
	"encoding/base64"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
)

// A note's personal part has a link that acts in its reader's name, so the ledger and its backups hold it encrypted.
const personalPlace, personalPrefix = "personal part of a note", "sealed:"

// valuesOf returns a note as it is stored. The personal part goes last, where a release that cannot open it reads nothing.
func (b *Books) valuesOf(note messaging.Note) []string {
	if note.Personal == "" {
		return note.Values()
	}
	sealed := b.keeper.Keys.Seal(personalPlace, []byte(note.Personal))
	note.Personal = ""
	return append(note.Values(), personalPrefix+base64.RawStdEncoding.EncodeToString(sealed))
}

// NoteToSend reads a message to staff with its personal part. If that is damaged the note goes without.
func (k *Keeper) NoteToSend(m *messaging.Message) messaging.Note {
	note := m.Note()
	if len(m.Values) == 0 {
		return note
	}
	if text, isSealed := strings.CutPrefix(m.Values[len(m.Values)-1], personalPrefix); isSealed {
		sealed, _ := base64.RawStdEncoding.DecodeString(text)
		personal, _ := k.Keys.Unseal(personalPlace, sealed)
		note.Personal = string(personal)
	}
	return note
}
