package managed

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// These errors give a line's number and never its text, since a typo can put a secret anywhere.
var (
	errSyntax = problem.Define(problem.Invalid, "invalid_document", "it is not one YAML document; look near line %s", "内容不是单个有效的 YAML 文档，请检查第 %s 行附近")
	errShape  = problem.Define(problem.Invalid, "invalid_document", "line %d is not of the form name: value", "第 %d 行不是“名称: 值”的格式")
	errTwice  = problem.Define(problem.Invalid, "invalid_document", "line %d repeats a name", "第 %d 行的名称重复")

	plainName   = regexp.MustCompile(`^[\w.-]{1,64}$`)
	lineInError = regexp.MustCompile(`^yaml: line (\d+)`)
)

const channelsKey = "channels"

// Secrets has a JSON object for each of some platform channels: the secret keys of its configuration.
type Secrets = map[ident.ID]json.RawMessage

// document is the parsed content of the data ID. Every value is the text as typed, so 007 does not become a number.
type document struct {
	content  string
	settings map[string]string
	secrets  Secrets
	// lines has the line on which each channel is named.
	lines map[ident.ID]int
}

func parse(content string) (*document, error) {
	d := &document{content: content, settings: map[string]string{}, secrets: Secrets{}, lines: map[ident.ID]int{}}
	var root, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(content))
	err := decoder.Decode(&root)
	if err == nil {
		err = decoder.Decode(&second)
	}
	switch {
	case err == nil:
		return nil, errShape.New(second.Line)
	case !errors.Is(err, io.EOF):
		line := "1"
		if found := lineInError.FindStringSubmatch(err.Error()); found != nil {
			line = found[1]
		}
		return nil, errSyntax.New(line)
	case len(root.Content) == 0:
		return d, nil
	}
	return d, eachPair(root.Content[0], func(key, value *yaml.Node) error {
		if key.Value == channelsKey {
			return eachPair(value, d.addChannel)
		}
		return d.addSetting(key.Value, value)
	})
}

// addSetting takes normal.codes_per_day as one name or as two levels, and retry_delays as a text or a list.
func (d *document) addSetting(name string, value *yaml.Node) error {
	items := []*yaml.Node{value}
	switch value.Kind {
	case yaml.MappingNode:
		return eachPair(value, func(key, value *yaml.Node) error { return d.addSetting(name+"."+key.Value, value) })
	case yaml.SequenceNode:
		items = value.Content
	}
	if _, repeated := d.settings[name]; repeated {
		return errTwice.New(value.Line)
	}
	texts := make([]string, len(items))
	for i, item := range items {
		itemText, err := scalarText(item)
		if err != nil {
			return err
		}
		texts[i] = itemText
	}
	d.settings[name] = strings.Join(texts, ",")
	return nil
}

func (d *document) addChannel(key, keys *yaml.Node) error {
	id := ident.Parse(key.Value)
	secrets := map[string]any{}
	err := eachPair(keys, func(key, value *yaml.Node) (err error) {
		if value.Kind != yaml.MappingNode {
			secrets[key.Value], err = scalarText(value)
			return err
		}
		headers := map[string]any{}
		secrets[key.Value] = headers
		return eachPair(value, func(key, value *yaml.Node) (err error) {
			headers[key.Value], err = scalarText(value)
			return err
		})
	})
	if err != nil {
		return err
	}
	d.lines[id] = key.Line
	d.secrets[id], err = json.Marshal(secrets)
	return err
}

func eachPair(mapping *yaml.Node, visit func(key, value *yaml.Node) error) error {
	if mapping.Kind != yaml.MappingNode && !isNull(mapping) {
		return errShape.New(mapping.Line)
	}
	seen := map[string]bool{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		if key.Kind != yaml.ScalarNode || !plainName.MatchString(key.Value) {
			return errShape.New(key.Line)
		}
		if seen[key.Value] {
			return errTwice.New(key.Line)
		}
		seen[key.Value] = true
		if err := visit(key, mapping.Content[i+1]); err != nil {
			return err
		}
	}
	return nil
}

// scalarText returns a scalar's text. It refuses a value that starts with ! or &, which YAML would cut off as a tag or
// an anchor.
func scalarText(value *yaml.Node) (string, error) {
	if value.Kind != yaml.ScalarNode || value.Style&yaml.TaggedStyle != 0 || value.Anchor != "" || strings.Contains(value.Value, "\n") {
		return "", errShape.New(value.Line)
	}
	if isNull(value) {
		return "", nil
	}
	return value.Value, nil
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }
