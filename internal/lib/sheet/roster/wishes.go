package roster

import (
	"cmp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// Wishes is the sum of one person's answers.
type Wishes struct {
	OptsOut, Refuses, Agrees bool
	// Stays is set if they are said not to have opted out. That is no consent.
	Stays bool
	// Quote has the header and the cell that a refusal was taken from, unless that was a plain no.
	Quote string
}

// Hear adds an answer. One that cannot be read refuses, since it may be a no.
func (w *Wishes) Hear(q Question, cell string) {
	if !q.Asks() {
		if q.Topic == General && q.refusesWith(cell) {
			w.refuseFor(q.header, cell)
		}
		return
	}
	said := q.read(cell)
	switch optOut := q.Topic == OptOut; {
	case said == blank:
	case said == unreadable, optOut && said == permitting:
		w.refuseFor(q.header, cell)
	case optOut && (said == yes || said == refusing):
		w.OptsOut = true
	case optOut, said == staying:
		w.Stays = true
	case said == yes, said == permitting, said == willing:
		w.Agrees = true
	default:
		w.Refuses = true
	}
}

// HearTags adds what a person's tags say.
func (w *Wishes) HearTags(tags ...string) {
	for _, tag := range tags {
		w.Hear(Question{Topic: General, header: field.Tags}, tag)
	}
}

// HearName adds what is noted in a name, as in 张三（已退订）.
func (w *Wishes) HearName(header, name string) {
	if saysOptedOut(nameEnds.Replace(name)) {
		w.refuseFor(header, name)
	}
}

var nameEnds = strings.NewReplacer("已", ",已", "-", ",", "_", ",", "—", ",")

// readTick reads a column that stands for one answer, as 是 and 否 under 是否退订 do.
func (q Question) readTick(cell string) answer {
	switch said := answerIn(cell); {
	case said == yes, strings.EqualFold(cell, "x"), said == q.ticked && cell != "0" && !strings.EqualFold(cell, "false"):
		return q.ticked
	case said == no, said == blank:
		return blank
	}
	return unreadable
}

func (q Question) read(cell string) answer {
	said := answerIn(cell)
	if q.ticked != unreadable {
		said = q.readTick(cell)
	}
	if q.legend != nil {
		code := strings.TrimSuffix(fold(cell), ".0")
		if meant, listed := q.legend[code]; listed {
			said = meant
		} else if code == "0" || code == "1" { // Beside other codes they need not mean no and yes.
			said = unreadable
		}
	}
	if q.negated && (said == yes || said == no) {
		return opposites[said]
	}
	return said
}

func (w *Wishes) refuseFor(header, cell string) {
	w.Add(Wishes{Refuses: true, Quote: header + ": " + cell})
}

// Add takes in more answers of the same person.
func (w *Wishes) Add(more Wishes) {
	w.OptsOut, w.Refuses, w.Agrees = w.OptsOut || more.OptsOut, w.Refuses || more.Refuses, w.Agrees || more.Agrees
	w.Stays, w.Quote = w.Stays || more.Stays, cmp.Or(w.Quote, more.Quote)
}

// Against reports whether any answer was against marketing.
func (w *Wishes) Against() bool { return w.OptsOut || w.Refuses }
