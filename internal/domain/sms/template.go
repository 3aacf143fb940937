// Package sms turns a template into the text that a recipient reads, and counts the parts it is billed as.
package sms

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Kind is what a message is for. Only marketing is held to the send window, the frequency cap and opt-outs.
type Kind string

// The kinds.
const (
	Marketing Kind = "marketing"
	Notice    Kind = "notice"
	Code      Kind = "code"
)

const (
	maxMainlandLength = 500
	maxPartsAbroad    = 10
	maxFields         = 30
	// No text within those limits has this many bytes, so rendering can stop there.
	maxTextBytes = 8 << 10
)

// Why a template cannot be filled in for one recipient.
var (
	ErrMissingVariable = problem.Define(problem.Invalid, "missing_variable",
		"there is no value for ${%s}, and it has no default", "变量 ${%s} 没有值，也没有默认值")
	ErrTooLong = problem.Define(problem.Invalid, "too_long",
		"the text is longer than an SMS may be: %d characters to the mainland, %d parts elsewhere",
		"短信过长：中国大陆最多 %d 字，其他地区最多 %d 条")
)

var (
	errPlaceholder = problem.Define(problem.Invalid, "invalid_placeholder",
		"the ${ at character %d must go on as ${field} or ${field|default}", "第 %d 个字符处的 ${ 须写成 ${字段} 或 ${字段|默认值}")
	errTooManyFields = problem.Define(problem.Invalid, "too_many_variables", "a template may use at most %d variables", "模板最多使用 %d 个变量")
	errSignature     = problem.Define(problem.Invalid, "invalid_signature",
		"give the signature without brackets, which are added when sending", "签名不能为空，且无需带括号，发送时会自动添加")
	errEmpty = problem.Define(problem.Invalid, "empty_body", "the body is empty", "正文不能为空")
)

// Recipient is a number, and its value for each of a template's Fields. An empty value is a missing one.
type Recipient struct {
	Phone  phone.Number
	Values []string
}

// Reach is the destination that a provider's template is approved for.
type Reach string

// The reaches.
const (
	Mainland Reach = "mainland"
	Abroad   Reach = "abroad"
)

// Wording is a template as it is written.
type Wording struct {
	Kind      Kind   `json:"kind" enum:"marketing,notice,code"`
	Signature string `json:"signature" maxLength:"32"`
	Body      string `json:"body" maxLength:"2000"`
	Verbatim  bool   `json:"verbatim,omitempty" doc:"Set on versions from the first release, which keep their text: the signature and the ending are added whatever the body has."`
	FiledFor  Reach  `json:"filed_for,omitempty" enum:"mainland,abroad" doc:"Set if the body goes to those numbers just as a provider has filed it, with no ending added or replaced."`
}

// Template is a parsed template. It never changes, and is safe for concurrent use.
type Template struct {
	written   Wording
	signature string
	fields    []string
	slots     []slot
	tail      string

	mainlandClosing, abroadClosing string
}

// slot is one placeholder and the text before it.
type slot struct {
	before     string
	field      int
	fallback   string
	hasDefault bool
}

// Parse returns the wording, ready to render.
func (w Wording) Parse() (*Template, error) {
	t := &Template{written: w, signature: strings.TrimSpace(w.Signature)}
	if t.signature == "" || strings.ContainsAny(t.signature, "【】[]\r\n") {
		return nil, errSignature.New().At("signature")
	}
	if err := t.parseBody(w.Body); err != nil {
		return nil, err
	}
	if !w.Verbatim && w.FiledFor == "" {
		t.dropSignature()
	}
	switch {
	case len(t.slots) == 0 && strings.TrimSpace(t.tail) == "":
		return nil, errEmpty.New().At("body")
	case w.Kind != Marketing:
		t.mainlandClosing, t.abroadClosing = t.tail, t.tail
	case w.Verbatim:
		t.mainlandClosing, t.abroadClosing = t.verbatimClosing("，", mainlandOptOut), t.verbatimClosing(" ", abroadOptOut)
	default:
		t.mainlandClosing, t.abroadClosing = t.joinedClosing(true), t.joinedClosing(false)
	}
	switch w.FiledFor {
	case Mainland:
		t.mainlandClosing = t.tail
	case Abroad:
		t.abroadClosing = t.tail
	}
	return t, nil
}

// parseBody splits a body at its ${field} and ${field|default} placeholders.
func (t *Template) parseBody(body string) error {
	for rest := body; ; {
		before, after, found := strings.Cut(rest, "${")
		if !found {
			t.tail = rest
			return nil
		}
		inside, next, closed := strings.Cut(after, "}")
		name, fallback, hasDefault := strings.Cut(inside, "|")
		name = field.Key(name)
		if !closed || name == "" || strings.Contains(inside, "${") {
			return errPlaceholder.New(utf8.RuneCountInString(body[:len(body)-len(after)]) - 1).At("body")
		}
		if !slices.Contains(t.fields, name) {
			t.fields = append(t.fields, name)
		}
		if len(t.fields) > maxFields {
			return errTooManyFields.New(maxFields).At("body")
		}
		t.slots = append(t.slots, slot{before: before, field: slices.Index(t.fields, name), fallback: fallback, hasDefault: hasDefault})
		rest = next
	}
}

// Kind is what the template is for.
func (t *Template) Kind() Kind { return t.written.Kind }

// FixedText returns the body's pieces before, between and after its placeholders.
func (t *Template) FixedText() []string {
	pieces := make([]string, 0, len(t.slots)+1)
	for _, s := range t.slots {
		pieces = append(pieces, s.before)
	}
	return append(pieces, t.tail)
}

// Fields names the variables, each once, in the order of a Recipient's Values.
func (t *Template) Fields() []string { return t.fields }

// Requires reports whether one of Fields is used without a default.
func (t *Template) Requires(index int) bool {
	return slices.ContainsFunc(t.slots, func(s slot) bool { return s.field == index && !s.hasDefault })
}

// Defaulted returns the Fields for which a recipient has no value and gets the default.
func (t *Template) Defaulted(to Recipient) (fields []string) {
	for i, name := range t.fields {
		if (i >= len(to.Values) || to.Values[i] == "") && !t.Requires(i) {
			fields = append(fields, name)
		}
	}
	return fields
}

// Fill returns the value or the default of each placeholder, in order.
func (t *Template) Fill(values []string) []string {
	filled := make([]string, len(t.slots))
	for i, s := range t.slots {
		filled[i] = s.fallback
		if s.field < len(values) && values[s.field] != "" {
			filled[i] = values[s.field]
		}
	}
	return filled
}

// Render returns the whole text that a recipient reads, and how many parts it is billed as.
func (t *Template) Render(to Recipient) (text string, parts int, err error) {
	mainland := to.Phone.Mainland()
	var out strings.Builder
	out.Grow(192)
	out.WriteString(signaturePrefix(t.signature, mainland))
	for _, s := range t.slots {
		value := s.fallback
		if s.field < len(to.Values) && to.Values[s.field] != "" {
			value = to.Values[s.field]
		} else if !s.hasDefault {
			return "", 0, ErrMissingVariable.New(t.fields[s.field])
		}
		if out.Len()+len(value) > maxTextBytes {
			return "", 0, ErrTooLong.New(maxMainlandLength, maxPartsAbroad)
		}
		out.WriteString(s.before)
		out.WriteString(value)
	}
	out.WriteString(t.closing(mainland))
	text = out.String()
	parts = Parts(text, mainland)
	if mainland && parts > 1 && utf8.RuneCountInString(text) > maxMainlandLength || !mainland && parts > maxPartsAbroad {
		return "", 0, ErrTooLong.New(maxMainlandLength, maxPartsAbroad)
	}
	return text, parts, nil
}
