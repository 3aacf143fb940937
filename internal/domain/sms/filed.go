package sms

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var (
	filedVariable = regexp.MustCompile(`\$\{([^{}]+)\}`)

	errWordingDiffers = problem.Define(problem.Invalid, "wording_differs",
		"the provider would send %q, but the template says %q; only the variables' names may differ",
		"服务商将发送 %q，而模板内容为 %q；两者只能在变量名上不同")
	errVariableShared = problem.Define(problem.Invalid, "variables_differ",
		"the provider fills every ${%s} with one value, but the template has different fields or defaults there",
		"服务商的各处 ${%s} 只能填同一个值，而模板在这些位置使用了不同的字段或默认值")
)

// Filed is a wording as a provider keeps it: with no signature, and each variable as ${name}, where letter case counts.
type Filed string

// Variables returns the name in each placeholder, in order.
func (f Filed) Variables() []string {
	names := []string{}
	for _, found := range filedVariable.FindAllStringSubmatch(string(f), -1) {
		names = append(names, found[1])
	}
	return names
}

// Body is the wording as a template's body, with some variables renamed.
func (f Filed) Body(renamed map[string]string) string {
	return filedVariable.ReplaceAllStringFunc(string(f), func(placeholder string) string {
		if name := renamed[placeholder[2:len(placeholder)-1]]; name != "" {
			return "${" + name + "}"
		}
		return placeholder
	})
}

// ToFile returns the wording that a provider must approve in order to send what Render produces.
func (t *Template) ToFile(mainland bool) Filed {
	var out strings.Builder
	for _, s := range t.slots {
		out.WriteString(s.before + "${" + t.fields[s.field] + "}")
	}
	return Filed(out.String() + t.closing(mainland))
}

// Match returns the provider's name for each placeholder, in order. It returns a problem unless the filed wording would
// produce exactly the text that Render does.
func (t *Template) Match(filed Filed, mainland bool) ([]string, error) {
	fixed := t.FixedText()
	fixed[len(t.slots)] = t.closing(mainland)
	if !slices.Equal(fixed, filedVariable.Split(string(filed), -1)) {
		return nil, errWordingDiffers.New(filed, t.ToFile(mainland))
	}
	names := filed.Variables()
	for i, s := range t.slots {
		first := t.slots[slices.Index(names, names[i])]
		first.before = s.before // Compare only the field and its default.
		if first != s {
			return nil, errVariableShared.New(names[i])
		}
	}
	return names, nil
}
