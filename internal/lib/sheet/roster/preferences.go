package roster

import (
	"cmp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// Preferences combines one person's answers about marketing.
type Preferences struct {
	OptsOut, Refuses, Agrees bool
	// Stays is set if they are said not to have opted out. That is no consent.
	Stays bool
	// Quote has the header and the cell that a refusal was taken from, unless that was a plain no.
	Quote string
}

// Record records the answer in a cell. An unreadable answer counts as a refusal, since it may be one.
func (w *Preferences) Record(q Question, cell string) {
	if !q.Asks() {
		if q.Topic == General && q.isOptOutRemark(cell) {
			w.recordRefusal(q.header, cell)
		}
		return
	}
	parsed := q.parse(cell)
	switch optOut := q.Topic == OptOut; {
	case parsed == blank:
	case parsed == unreadable, optOut && parsed == approving:
		w.recordRefusal(q.header, cell)
	case optOut && (parsed == yes || parsed == refused):
		w.OptsOut = true
	case optOut, parsed == notOptedOut:
		w.Stays = true
	case parsed == yes, parsed == approving, parsed == consented:
		w.Agrees = true
	default:
		w.Refuses = true
	}
}

// RecordTags adds what a person's tags say.
func (w *Preferences) RecordTags(tags ...string) {
	for _, tag := range tags {
		w.Record(Question{Topic: General, header: field.Tags}, tag)
	}
}

// RecordName adds what is noted in a name, as in 张三（已退订）.
func (w *Preferences) RecordName(header, name string) {
	if statesOptOut(nameSeparators.Replace(name)) {
		w.recordRefusal(header, name)
	}
}

var nameSeparators = strings.NewReplacer("已", ",已", "-", ",", "_", ",", "—", ",")

// parseCheckbox reads a column that stands for one answer, as 是 and 否 under 是否退订 do.
func (q Question) parseCheckbox(cell string) answer {
	switch parsed := parseAnswer(cell); {
	case parsed == yes, strings.EqualFold(cell, "x"), parsed == q.ticked && cell != "0" && !strings.EqualFold(cell, "false"):
		return q.ticked
	case parsed == no, parsed == blank:
		return blank
	}
	return unreadable
}

func (q Question) parse(cell string) answer {
	parsed := parseAnswer(cell)
	if q.ticked != unreadable {
		parsed = q.parseCheckbox(cell)
	}
	if q.legend != nil {
		code := strings.TrimSuffix(normalize(cell), ".0")
		if label, listed := q.legend[code]; listed {
			parsed = label
		} else if code == "0" || code == "1" { // Beside other codes they need not mean no and yes.
			parsed = unreadable
		}
	}
	if q.negated && (parsed == yes || parsed == no) {
		return opposites[parsed]
	}
	return parsed
}

func (w *Preferences) recordRefusal(header, cell string) {
	w.Add(Preferences{Refuses: true, Quote: header + ": " + cell})
}

// Add merges more answers of the same person.
func (w *Preferences) Add(more Preferences) {
	w.OptsOut = w.OptsOut || more.OptsOut
	w.Refuses = w.Refuses || more.Refuses
	w.Agrees = w.Agrees || more.Agrees
	w.Stays = w.Stays || more.Stays
	w.Quote = cmp.Or(w.Quote, more.Quote)
}

// Against reports whether any answer was against marketing.
func (w *Preferences) Against() bool { return w.OptsOut || w.Refuses }
