package template

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

// lookalikes are how other programs write a variable. The first group of each is the name, and any second its default.
var lookalikes = []struct {
	pattern *regexp.Regexp
	// ordinary is set if plain text has such marks too. They then count only around the name of a field.
	ordinary bool
}{
	{regexp.MustCompile(`(?:[$＄¥￥#＃%] ?)?[{｛]+[$＄.]?([^{}｛｝|｜\n]{0,100})(?:[|｜]([^{}｛｝\n]*))?[}｝]+`), false},
	{regexp.MustCompile(`[$＄][(（\[]([^()（）\[\]\n]{1,100})[)）\]]`), false},
	{regexp.MustCompile(`[#＃]([A-Za-z_]\w*)[#＃]`), false},
	{regexp.MustCompile(`[$＄]([A-Za-z_]\w*)[$＄]?`), false},
	{regexp.MustCompile(`[#＃%％@$＄]([\pL\pN_]{1,100})[#＃%％@$＄]`), true},
	{regexp.MustCompile(`[\[【［<＜«]+([\pL\pN_ ]{1,100})[\]】］>＞»]+`), true},
}

// unclosed matches a dollar sign before Chinese text, where no space shows where the name ends.
var unclosed = regexp.MustCompile(`([$＄])(\p{Han}{1,20})`)

// Warnings returns the likely mistakes in a wording for recipients who have some attributes: variables that no
// recipient has, text that only looks like a variable, and what providers may refuse.
func Warnings(_ context.Context, in sms.Wording, attributes []string) ([]sms.Warning, error) {
	wording, err := in.Parse()
	if err != nil {
		return nil, err
	}
	return fields(attributes).warnings(wording), nil
}

func (f fields) warnings(wording *sms.Template) []sms.Warning {
	found := slices.DeleteFunc([]sms.Warning{f.unknownIn(wording), f.lookalikesIn(wording)}, func(w sms.Warning) bool { return w.Words == nil })
	return append(found, wording.Warnings()...)
}

func (f fields) unknownIn(wording *sms.Template) sms.Warning {
	warning := sms.Warning{Code: "unknown_field"}
	for _, name := range wording.Fields() {
		if f.has(name) {
			continue
		}
		stem, fallback, _ := strings.Cut(name, "｜")
		// A code's variables come with each request, so only a likely typo gets a warning.
		if meant := f.closest(stem); meant != "" || wording.Kind() != sms.Code {
			addToWarning(&warning, "${"+name+"}", placeholder(meant, fallback))
		}
	}
	return warning
}

func (f fields) lookalikesIn(wording *sms.Template) sms.Warning {
	warning := sms.Warning{Code: "not_a_variable"}
	text := strings.Join(wording.FixedText(), "\n")
	for _, like := range lookalikes {
		text = like.pattern.ReplaceAllStringFunc(text, func(written string) string {
			groups := append(like.pattern.FindStringSubmatch(written), "")
			name := field.Key(width.Fold.String(groups[1]))
			if like.ordinary && !f.has(name) {
				return written
			}
			if meant := f.closest(name); meant != "" {
				name = meant
			}
			addToWarning(&warning, written, placeholder(name, groups[2]))
			return "\n" // No later pattern reports it again.
		})
	}
	for _, groups := range unclosed.FindAllStringSubmatch(text, -1) {
		for name := []rune(groups[2]); len(name) > 0; name = name[:len(name)-1] {
			if f.has(string(name)) {
				addToWarning(&warning, groups[1]+string(name), placeholder(string(name), ""))
				break
			}
		}
	}
	return warning
}

func placeholder(name, fallback string) string {
	switch {
	case name == "":
		return ""
	case fallback == "":
		return "${" + name + "}"
	}
	return "${" + name + "|" + fallback + "}"
}

func addToWarning(warning *sms.Warning, written, meant string) {
	if !slices.Contains(warning.Words, written) {
		warning.Words = append(warning.Words, written)
	}
	if meant != "" {
		if warning.Suggestions == nil {
			warning.Suggestions = map[string]string{}
		}
		warning.Suggestions[written] = meant
	}
}
