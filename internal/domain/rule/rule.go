// Package rule reads the rules that pick customers, and evaluates them over columns, 64 rows at a time.
//
// A rule is written in a small part of expr's syntax, of which only the parser is used. A comparison with a missing
// value is false, and its negation is true. Once parsed, a rule cannot fail.
package rule

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
)

// BlockSize is how many rows are evaluated together: one for each bit of the answer.
const BlockSize = 64

const (
	longestRule = 10_000
	deepest     = 32
	mostTerms   = 400
)

// Scope is what a rule's words mean.
type Scope struct {
	// Types holds the type of each attribute, by its field.Key.
	Types map[string]field.Type
	// Now is in the merchant's zone.
	Now time.Time
	// Region is where phone numbers with no country code are.
	Region string
}

// Numbers is a block of numbers, or of dates as field.Day counts them. A missing one is NaN.
type Numbers = [BlockSize]float64

// Codes is a block of indexes into a Dictionary.
type Codes = [BlockSize]uint32

// Dictionary holds a column's texts, some perhaps twice. A missing value is the empty text.
type Dictionary interface {
	Len() int
	Text(code uint32) string
}

// Table is rows held in columns, which are named by field.Key.
type Table interface {
	Numbers(key string) []Numbers
	Texts(key string) ([]Codes, Dictionary)
	// Tags holds the rows of each tag, by its field.Key.
	Tags() map[string]*roaring.Bitmap
}

// Matcher answers for one block of a table: bit i is set if its row i matches. Bits past the last row mean nothing. It is
// not safe for concurrent use.
type Matcher func(block int) uint64

// Rule is a rule that makes sense in its scope.
type Rule struct {
	tree   ast.Node
	scope  Scope
	fields []string
}

// Parse reads a rule and checks its types. An error is a problem that names the field or the place at fault.
func Parse(text string, scope Scope) (*Rule, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errEmpty.New()
	}
	if utf8.RuneCountInString(text) > longestRule {
		return nil, errTooLong.New(longestRule)
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, syntaxProblem(text, err)
	}
	used := usedColumns{}
	if _, err := (&compiler{Scope: scope, table: used}).condition(tree.Node, 0); err != nil {
		return nil, err
	}
	return &Rule{tree: tree.Node, scope: scope, fields: slices.Sorted(maps.Keys(used))}, nil
}

// Fields returns the keys of the columns that the rule reads, with field.Tags if it reads tags.
func (r *Rule) Fields() []string { return r.fields }

// Syntax returns the rule as the parser read it.
func (r *Rule) Syntax() ast.Node { return r.tree }

// Matcher binds the rule to a table that has its Fields.
func (r *Rule) Matcher(table Table) Matcher {
	matcher, _ := (&compiler{Scope: r.scope, table: table}).condition(r.tree, 0) // Parse has met every error.
	return matcher
}

// compiler turns a syntax tree into functions over one table's columns.
type compiler struct {
	Scope
	table Table
	terms int
	// prepared is the size of the answers that were worked out ahead, and noTags the one of them that is worth sharing.
	prepared int
	noTags   Matcher
}

// mayPrepare bounds the memory that a rule takes beside its table. Past that, terms are tested row by row.
func (c *compiler) mayPrepare(bytes int) bool {
	const most = 4 << 20
	c.prepared += bytes
	return c.prepared <= most
}

// enter bounds the work that one row can cost.
func (c *compiler) enter(depth int) error {
	if c.terms++; c.terms > mostTerms || depth > deepest {
		return errTooComplex.New(mostTerms, deepest)
	}
	return nil
}

// usedColumns is a table with no rows, which notes the columns that are asked for.
type usedColumns map[string]bool

func (u usedColumns) Numbers(key string) []Numbers {
	u[key] = true
	return nil
}

func (u usedColumns) Texts(key string) ([]Codes, Dictionary) {
	u[key] = true
	return nil, oneText("")
}

func (u usedColumns) Tags() map[string]*roaring.Bitmap {
	u[field.Tags] = true
	return nil
}

// oneText is the dictionary of a constant.
type oneText string

func (oneText) Len() int             { return 1 }
func (t oneText) Text(uint32) string { return string(t) }
