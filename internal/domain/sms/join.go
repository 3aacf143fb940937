package sms

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The ledger renders each sent text again from its template version, so the output of this file must never change. New
// behaviour needs a flag on the versions that use it, like Wording.Verbatim.

const (
	mainlandOptOut = "拒收请回复R"
	abroadOptOut   = "Reply STOP to opt out"

	// Mainland carriers accept only mainlandOptOut, though shops still write the older forms. Elsewhere any words will
	// do that say to send STOP.
	replyLetters  = `\s*["“]?(?:td|[rtnＲｒＴｔＮｎ])["”]?\s*`
	reply         = `[请請]?(?:回[复覆復]?|[发發]送?)[:：]?`
	leave         = `(?:拒收|拒[绝絕]|退[订訂]?|取消[订訂][阅閱])(?:短信|[简簡][讯訊])?`
	chineseEnding = `(?:如需)?` + leave + `(?:` + reply + `)?` + replyLetters + `|(?:` + reply + replyLetters + `|\btd?)(?:即?可)?` + leave
	englishEnding = `\b(?:reply|text|txt|send)\s+"?stop"?\s+to\s+(?:opt[ -]?out|unsubscribe|unsub|cancel|end|quit|stop)\b`
	anyEnding     = `(?:` + chineseEnding + `|` + englishEnding + `)`

	pauses = "。．.！!？?…～~；;，,、：:"
)

var (
	saysStop    = anyCase(englishEnding)
	oneEnding   = anyCase(anyEnding)
	lastEndings = anyCase(`(?:[\s，,/／|｜]*(?:[(（【\[]` + anyEnding + `[。.]?[)）】\]]|` + anyEnding + `)[\s` + pauses + `]*)+$`)
)

func endsInPause(text string) bool { return strings.TrimRight(text, pauses) != text }

// dropSignature takes the signature from either end of the body, since Render puts it in front.
func (t *Template) dropSignature() {
	signed := `\s*[【\[［]\s*` + regexp.QuoteMeta(strings.ToValidUTF8(t.signature, "")) + `\s*[】\]］]\s*`
	head := &t.tail
	if len(t.slots) > 0 {
		head = &t.slots[0].before
	}
	if strings.ContainsAny(*head+t.tail, "【[［") { // Most bodies have no bracket, and skip compiling the patterns.
		*head = anyCase(`^(?:`+signed+`)+`).ReplaceAllString(*head, "")
		t.tail = anyCase(`(?:`+signed+`)+$`).ReplaceAllString(t.tail, "")
	}
}

// closing returns the text after the last placeholder: the rest of the body and, for marketing, the opt-out
// instruction.
func (t *Template) closing(mainland bool) string {
	if mainland {
		return t.mainlandClosing
	}
	return t.abroadClosing
}

// verbatimClosing appends the opt-out instruction unless the body ends with exactly that text.
func (t *Template) verbatimClosing(separator, optOut string) string {
	if strings.HasSuffix(strings.TrimRight(t.tail, " \r\n"), optOut) {
		return t.tail
	}
	return t.tail + separator + optOut
}

// joinedClosing returns a closing with which the text has exactly one opt-out instruction. The author's own instruction
// is kept if it is valid for the destination.
func (t *Template) joinedClosing(mainland bool) string {
	isValidEnding := saysStop.MatchString
	if mainland {
		isValidEnding = func(text string) bool { return strings.Contains(text, mainlandOptOut) }
	}
	endings := lastEndings.FindString(t.tail)
	if isValidEnding(endings) && len(oneEnding.FindAllString(endings, 2)) == 1 {
		return t.tail
	}
	rest := strings.TrimRightFunc(strings.TrimSuffix(t.tail, endings), unicode.IsSpace)
	unquoted := strings.TrimRight(rest, `”’"'」』）)`)
	switch {
	case isValidEnding(rest) || slices.ContainsFunc(t.slots, func(s slot) bool { return isValidEnding(s.before) }):
		return rest
	case !mainland:
		return rest + " " + abroadOptOut
	case endsInPause(unquoted):
		return rest + mainlandOptOut
	case rest == "" && len(t.slots) > 0 && endsInPause(t.slots[len(t.slots)-1].fallback):
		return " " + mainlandOptOut // A provider approves one separator for all recipients. A space suits both this default and a value.
	default:
		return rest + "，" + mainlandOptOut
	}
}
