package problem_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	apiWord = regexp.MustCompile(strings.Join([]string{
		`\b[a-z]+_[a-z_]+\b`,     // template_id
		`\b[a-z]+=\S`,            // confirm=true
		`\b[a-z]+:[a-zA-Z%]`,     // phones:read
		`\b[a-z]+\[(\d|%d)`,      // phones[2]
		`(^|\s)--[a-z]`,          // A flag.
		`(^|\s)/[a-z]`,           // A route.
		`\{"`, `\b(null|JSON)\b`, // A body.
		`\bID %`, `\b(this|the) ID\b`,
	}, "|"))
	// These are allowed, because people type them: the syntax of rules, the prefix of a secret, an operator's command.
	typed = regexp.MustCompile(`\b(days_since|days_until|days_overdue|usual_days_late|late_share|settled_count|whsec_)|` + "`hongyan [^`]+`|Data ID|data ID")
	// These problems are shown only to API clients and providers.
	forPrograms = regexp.MustCompile(`^"(no_route|unauthorized|invalid_callback|invalid_multipart|invalid_secrets)"$`)
	// This matches an argument that is a Go error, an ID, a scope or a state's internal name.
	rawParticular = regexp.MustCompile(`\.Error\(\)$|^err$|(^id|[a-z]ID|\.ID)(\.String\(\))?$|^access\.|^lacking$|\.State(\.String\(\))?$`)
)

// declaration is a call of problem.Define or alert.DefineText, or of a function that ends in the same texts.
type declaration struct{ code, english, chinese string }

func declaredBy(node ast.Node) (declaration, bool) {
	call, isCall := node.(*ast.CallExpr)
	if !isCall || len(call.Args) < 2 {
		return declaration{}, false
	}
	text := func(fromEnd int) string {
		unquoted, _ := strconv.Unquote(types.ExprString(call.Args[len(call.Args)-fromEnd]))
		return unquoted
	}
	found := declaration{english: text(2), chinese: text(1)}
	if len(call.Args) > 2 {
		found.code = types.ExprString(call.Args[len(call.Args)-3])
	}
	return found, declarer.MatchString(types.ExprString(call.Fun)) && found.english != ""
}

var declarer = regexp.MustCompile(`^(problem\.Define|alert\.DefineText|define|invalidField)$`)

// eachNode visits the product's source, with each node's package and place.
func eachNode(t *testing.T, visit func(folder, place string, node ast.Node)) {
	files := token.NewFileSet()
	require.NoError(t, filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			visit(filepath.Dir(path), files.Position(node.Pos()).String(), node)
		}
		return nil
	}))
}

func TestEveryDeclaredProblemIsWordedForPeople(t *testing.T) {
	walked := 0
	eachNode(t, func(_, place string, node ast.Node) {
		d, declared := declaredBy(node)
		if !declared || forPrograms.MatchString(d.code) {
			return
		}
		walked++
		for _, text := range []string{d.english, d.chinese} {
			if word := apiWord.FindString(typed.ReplaceAllString(text, "")); word != "" {
				t.Errorf("%s: %q has %q; reword it, and tell programs by WithHint", place, text, word)
			}
		}
		if strings.Contains(d.english, " ") && !strings.ContainsFunc(d.chinese, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
			t.Errorf("%s: %q is not Chinese", place, d.chinese)
		}
	})
	require.Greater(t, walked, 400)
}

func TestNoProblemIsFilledInWithAnIDOrAGoError(t *testing.T) {
	exempt := map[string]bool{}
	eachNode(t, func(folder, _ string, node ast.Node) {
		if variable, ok := node.(*ast.ValueSpec); ok && len(variable.Values) == 1 {
			if d, declared := declaredBy(variable.Values[0]); declared {
				exempt[folder+variable.Names[0].Name] = forPrograms.MatchString(d.code)
			}
		}
	})
	filling, walked := regexp.MustCompile(`(?:^|\.)((?:[eE]rr|say|note)[A-Z]\w*)\.New$`), 0
	eachNode(t, func(folder, place string, node ast.Node) {
		call, isCall := node.(*ast.CallExpr)
		if !isCall {
			return
		}
		if name := filling.FindStringSubmatch(types.ExprString(call.Fun)); name != nil && !exempt[folder+name[1]] {
			walked++
			for _, arg := range call.Args {
				if source := types.ExprString(arg); rawParticular.MatchString(source) && !strings.HasSuffix(source, "DataID") {
					t.Errorf("%s: %s is given %s; name it in words, and tell programs by WithHint", place, name[1], source)
				}
			}
		}
	})
	require.Greater(t, walked, 400)
}

func TestTheWalkKnowsAnAPIWord(t *testing.T) {
	for _, text := range []string{"give confirm=true", "template_id: none", "customer_ids[2]", "phones[%d]", "needs phones:read", "with the ID %s", "请加上confirm=true"} {
		assert.Regexp(t, apiWord, text)
	}
	for _, text := range []string{"give a time such as 2027-01-31T10:00:00+08:00", "as in https://sms.example.com", "line %d: %s"} {
		assert.NotRegexp(t, apiWord, text)
	}
}
