package provider

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Kind is one sort of channel. The console draws its form from this alone.
type Kind struct {
	Name  string        `json:"name"`
	Title BilingualText `json:"title"`
	Hint  BilingualText `json:"hint"`
	Staff bool          `json:"staff" doc:"Whether it carries messages to staff and systems, instead of SMS."`
	// Address is empty for a kind that carries SMS, or posts to one group or URL.
	Address string  `json:"address,omitempty" doc:"Which of a person's addresses it writes to, such as email."`
	Group   bool    `json:"group" doc:"Whether a whole group reads what it posts."`
	Fields  []Field `json:"fields" nullable:"false" doc:"The keys of its config."`
	// CanPull is set if its configuration can make it a Puller.
	CanPull bool `json:"-"`
	// Open checks a channel's configuration, and returns its sender. It makes no connection.
	Open func(Setup) (Sender, error) `json:"-"`
}

// Setup is what a sender is made from.
type Setup struct {
	Config json.RawMessage
	// CallbackURL is where its provider may post. It holds a secret, and no query.
	CallbackURL string
}

// BilingualText is a text in English and Chinese.
type BilingualText struct {
	English string `json:"en"`
	Chinese string `json:"zh"`
}

// Bilingual pairs a text with its translation.
func Bilingual(english, chinese string) BilingualText {
	return BilingualText{English: english, Chinese: chinese}
}

// FieldType is what a field holds.
type FieldType string

// The types of field.
const (
	Text FieldType = "text"
	// Secret is text that is never shown again, such as a password or a URL that holds a token.
	Secret  FieldType = "secret"
	Integer FieldType = "integer"
	Switch  FieldType = "switch"
	// Headers is an object of texts, and secret.
	Headers FieldType = "headers"
)

// Field is one key of a kind's configuration.
type Field struct {
	Name     string        `json:"name"`
	Type     FieldType     `json:"type" enum:"text,secret,integer,switch,headers"`
	Label    BilingualText `json:"label"`
	Hint     BilingualText `json:"hint,omitzero" required:"false"`
	Required bool          `json:"required"`
	Advanced bool          `json:"advanced" doc:"Whether most people leave it alone."`
	Default  any           `json:"default,omitempty"`
	Choices  []string      `json:"choices,omitempty" doc:"The only texts allowed."`
	Min      int           `json:"least,omitempty"`
	Max      int           `json:"most,omitempty" doc:"The bounds of an integer."`
}

// Hidden reports whether the field's value is never shown.
func (f Field) Hidden() bool { return f.Type == Secret || f.Type == Headers }

const maxSettingLength = 4096

// ErrConfig is for an adapter's own checks of its configuration. Its arguments are the message in English and in
// Chinese.
var ErrConfig = problem.Define(problem.Invalid, "invalid_config", "%[1]s", "%[2]s")

var (
	errKeys     = problem.Define(problem.Invalid, "invalid_config", "it takes %s, and not %q", "可用字段为 %s，没有 %q")
	errRequired = problem.Define(problem.Invalid, "invalid_config", "this is required", "此项必填")
	errText     = problem.Define(problem.Invalid, "invalid_config", "give one line of text, of at most %d bytes", "须为一行文本，最多 %d 字节")
	errChoice   = problem.Define(problem.Invalid, "invalid_config", "give one of %s", "须为以下之一：%s")
	errInteger  = problem.Define(problem.Invalid, "invalid_config", "give a number from %d to %d", "须为 %d 至 %d 的整数")
	errSwitch   = problem.Define(problem.Invalid, "invalid_config", "give true or false", "须为 true 或 false")
	errHeaders  = problem.Define(problem.Invalid, "invalid_config", "give an object whose values are texts", "须为对象，且每个值都是文本")
)

// Decode checks the configuration against a kind's fields, adds their defaults, and reads it into a struct. Text is
// trimmed, since keys are pasted. No error quotes a value. Retired keys, which stored channels may hold, are ignored.
func (s Setup) Decode(fields []Field, into any, retired ...string) error {
	config := map[string]any{}
	if err := json.Unmarshal(s.Config, &config); err != nil {
		return err
	}
	var names []string
	for _, f := range fields {
		names = append(names, f.Name)
		if text, isText := config[f.Name].(string); isText {
			config[f.Name] = strings.TrimSpace(text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(config)) {
		if !slices.Contains(names, name) && !slices.Contains(retired, name) {
			return errKeys.New(strings.Join(names, ", "), Truncate(name, MaxCodeLength)).At("config")
		}
	}
	for _, f := range fields {
		switch value := config[f.Name]; {
		case value != nil && value != "":
			if fault := f.check(value); fault != nil {
				return fault.At("config." + f.Name)
			}
		case f.Required:
			return errRequired.New().At("config." + f.Name)
		default:
			config[f.Name] = f.Default
		}
	}
	whole, _ := json.Marshal(config) // It came from JSON.
	return json.Unmarshal(whole, into)
}

func (f Field) check(value any) *problem.Problem {
	switch f.Type {
	case Integer:
		if n, ok := value.(float64); !ok || n != math.Trunc(n) || n < float64(f.Min) || n > float64(f.Max) {
			return errInteger.New(f.Min, f.Max)
		}
	case Switch:
		if _, ok := value.(bool); !ok {
			return errSwitch.New()
		}
	case Headers:
		headers, ok := value.(map[string]any)
		for _, header := range headers {
			_, isText := header.(string)
			ok = ok && isText
		}
		if !ok {
			return errHeaders.New()
		}
	default:
		text, ok := value.(string)
		if f.Choices != nil && !slices.Contains(f.Choices, text) {
			return errChoice.New(strings.Join(f.Choices, ", "))
		}
		if !ok || len(text) > maxSettingLength || strings.ContainsAny(text, "\r\n\x00") {
			return errText.New(maxSettingLength)
		}
	}
	return nil
}
