package roster

import (
	"cmp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/field"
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
		if q.Topic == General && saysOptedOut(cell) {
			w.refuseFor(q.header, cell)
		}
		return
	}
	said := q.read(cell)
	switch optOut := q.Topic == OptOut; {
	case said == blank:
	case said == unreadable:
		w.refuseFor(q.header, cell)
	case optOut && (said == yes || said == refusing):
		w.OptsOut = true
	case optOut, said == staying:
		w.Stays = true
	case said == yes, said == willing:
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

func (q Question) read(cell string) answer {
	said := answerIn(cell)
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
