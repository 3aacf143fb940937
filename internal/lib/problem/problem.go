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
	// Hint is shown only to API clients. It names the option, scope or ID that the message must not mention.
	Hint string `json:"hint,omitempty"`
	// Wait is how long until the same request may succeed, if that is known.
	Wait time.Duration `json:"wait,omitempty"`
}

func (p *Problem) Error() string { return p.ForPrograms(English) }

// ForPrograms formats the problem for API clients, as "field: message (hint)".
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

// Detail returns the message prefixed with its column. It is for errors in a file, which a form cannot show beside an
// input.
func (p *Problem) Detail(language Language) string { return p.Located().Message(language) }

// Located returns the problem with its Field moved into the messages, as a column's display name.
func (p *Problem) Located() *Problem {
	if p.Field == "" {
		return p
	}
	column := Column(p.Field)
	located := *p
	located.Field = ""
	located.English = column.English + ": " + p.English
	located.Chinese = column.Chinese + "：" + p.Chinese
	return &located
}

// Message returns the user-facing text in a language.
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

// At returns a copy of the problem that is attributed to an input field.
func (p *Problem) At(field string) *Problem {
	located := *p
	located.Field = field
	return &located
}

// WithHint returns the problem with a hint for programs.
func (p *Problem) WithHint(format string, args ...any) *Problem {
	hinted := *p
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

// After returns a copy of the problem that tells the client to retry after wait.
func (p *Problem) After(wait time.Duration) *Problem {
	retryable := *p
	retryable.Wait = wait
	return &retryable
}

// From returns the problem inside err, or nil if err is internal.
func From(err error) *Problem {
	found, _ := errors.AsType[*Problem](err)
	return found
}

// In attributes the problem in err to an input field. NotFound becomes Invalid, because a reference to a missing object
// is bad input and not a missing resource. Nil and internal errors are returned unchanged.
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

// Definition is the template of a problem: its kind, code and message formats.
type Definition struct {
	kind                   Kind
	code, english, chinese string
}

// Define declares a problem. The messages are for end users, so they must not name a parameter, scope or ID. Both
// formats take the same arguments.
func Define(kind Kind, code, english, chinese string) *Definition {
	return &Definition{kind: kind, code: code, english: english, chinese: chinese}
}

func (d *Definition) Error() string { return d.code }

// New returns a problem with the formatted messages. An argument that is itself a *Problem is written in the language
// of the message that contains it.
func (d *Definition) New(args ...any) *Problem {
	return &Problem{
		Kind:    d.kind,
		Code:    d.code,
		English: fmt.Sprintf(d.english, translated(args, English)...),
		Chinese: fmt.Sprintf(d.chinese, translated(args, Chinese)...),
	}
}

func translated(args []any, language Language) []any {
	out := make([]any, len(args))
	for i, arg := range args {
		out[i] = arg
		if cause, ok := arg.(*Problem); ok {
			out[i] = cause.Message(language)
		}
	}
	return out
}
