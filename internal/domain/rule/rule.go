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
	maxRuleLength = 10_000
	maxDepth      = 32
	maxTerms      = 400
)

// Scope is the context in which a rule is interpreted.
type Scope struct {
	// Types holds the type of each attribute, by its field.Key.
	Types map[string]field.Type
	// Now is in the merchant's zone.
	Now time.Time
	// Region is the region of phone numbers that have no country code.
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

// Matcher evaluates one block of a table: bit i is set if row i of the block matches. Bits past the last row are
// undefined. A Matcher is not safe for concurrent use.
type Matcher func(block int) uint64

// Rule is a parsed and type-checked rule.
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
	if utf8.RuneCountInString(text) > maxRuleLength {
		return nil, errTooLong.New(maxRuleLength)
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
	matcher, _ := (&compiler{Scope: r.scope, table: table}).condition(r.tree, 0) // Parse has already reported any error.
	return matcher
}

// compiler turns a syntax tree into functions over one table's columns.
type compiler struct {
	Scope
	table Table
	terms int
	// prepared is the size in bytes of the precomputed results. noTags caches the result for rows without tags.
	prepared int
	noTags   Matcher
}

// mayPrepare reports whether a precomputed result still fits in the rule's memory limit. If not, the term is tested row
// by row.
func (c *compiler) mayPrepare(bytes int) bool {
	const maxPreparedBytes = 4 << 20
	c.prepared += bytes
	return c.prepared <= maxPreparedBytes
}

// enter counts a term and enforces the limits on terms and depth, which bound the work per row.
func (c *compiler) enter(depth int) error {
	c.terms++
	if c.terms > maxTerms || depth > maxDepth {
		return errTooComplex.New(maxTerms, maxDepth)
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
