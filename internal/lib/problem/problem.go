// Package problem is the one error format. A Problem has a stable code and a message that is safe to show, in English
// and Chinese. It is a plain value, so it can be stored with a job or sent to another node. Any other error is
// internal: it is logged, and never shown.
package problem

import (
	"errors"
	"fmt"
	"time"
)

// Kind says who is at fault, and decides the HTTP status.
type Kind string

// The kinds of problem.
const (
	Invalid      Kind = "invalid"
	Unauthorized Kind = "unauthorized"
	Forbidden    Kind = "forbidden"
	TooMany      Kind = "too_many"
	NotFound     Kind = "not_found"
	Conflict     Kind = "conflict"
	TooLarge     Kind = "too_large"
	Unavailable  Kind = "unavailable"
	Internal     Kind = "internal"
)

// Language is a language that messages are written in.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Problem is an error that a user can act on.
type Problem struct {
	Kind    Kind   `json:"kind"`
	Code    string `json:"code"`
	Field   string `json:"field,omitempty"`
	English string `json:"en"`
	Chinese string `json:"zh"`
	// Hint is for programs alone: the option, scope or ID that the message may not name.
	Hint string `json:"hint,omitempty"`
	// Wait is how long until the same request may succeed, if that is known.
	Wait time.Duration `json:"wait,omitempty"`
}

func (p *Problem) Error() string { return p.ForPrograms(English) }

// ForPrograms is the message between the name of its field and its hint.
func (p *Problem) ForPrograms(language Language) string {
	text := p.Message(language)
	if p.Field != "" {
		text = p.Field + ": " + text
	}
	if p.Hint != "" {
		text += " (" + p.Hint + ")"
	}
	return text
}

// Detail is the message after the column that it is about, for a fault in a file, which no form can show at its place.
func (p *Problem) Detail(language Language) string { return p.Located().Message(language) }

// Located returns the problem with its column in its message.
func (p *Problem) Located() *Problem {
	if p.Field == "" {
		return p
	}
	located, column := *p, Column(p.Field)
	located.Field, located.English, located.Chinese = "", column.English+": "+p.English, column.Chinese+"："+p.Chinese
	return &located
}

// Message is what a person is told.
func (p *Problem) Message(language Language) string {
	if language == Chinese {
		return p.Chinese
	}
	return p.English
}

// Is lets errors.Is match a problem with its Definition.
func (p *Problem) Is(target error) bool {
	definition, ok := target.(*Definition)
	return ok && definition.code == p.Code
}

// At returns the problem as a fault of one input field.
func (p *Problem) At(field string) *Problem {
	located := *p
	located.Field = field
	return &located
}

// WithHint returns the problem with a hint for programs.
func (p *Problem) WithHint(format string, particulars ...any) *Problem {
	hinted := *p
	hinted.Hint = fmt.Sprintf(format, particulars...)
	return &hinted
}

// After returns the problem as one that passes after a wait.
func (p *Problem) After(wait time.Duration) *Problem {
	passing := *p
	passing.Wait = wait
	return &passing
}

// From returns the problem inside err, or nil if err is internal.
func From(err error) *Problem {
	found, _ := errors.AsType[*Problem](err)
	return found
}

// In blames an input field for err. What a field refers to and does not exist is invalid input, not a missing page.
// Nil and internal errors pass unchanged.
func In(field string, err error) error {
	found := From(err)
	if found == nil {
		return err
	}
	located := found.At(field)
	if located.Kind == NotFound {
		located.Kind = Invalid
	}
	return located
}

// Definition is a problem whose particulars are still to be filled in.
type Definition struct {
	kind                   Kind
	code, english, chinese string
}

// Define declares a problem, in words for people: they name no parameter, scope or ID. Both formats take the same
// arguments.
func Define(kind Kind, code, english, chinese string) *Definition {
	return &Definition{kind: kind, code: code, english: english, chinese: chinese}
}

func (d *Definition) Error() string { return d.code }

// New fills in the particulars. An argument that is itself a problem is written in the language around it.
func (d *Definition) New(particulars ...any) *Problem {
	return &Problem{
		Kind:    d.kind,
		Code:    d.code,
		English: fmt.Sprintf(d.english, translated(particulars, English)...),
		Chinese: fmt.Sprintf(d.chinese, translated(particulars, Chinese)...),
	}
}

func translated(particulars []any, language Language) []any {
	out := make([]any, len(particulars))
	for i, particular := range particulars {
		out[i] = particular
		if cause, ok := particular.(*Problem); ok {
			out[i] = cause.Message(language)
		}
	}
	return out
}
