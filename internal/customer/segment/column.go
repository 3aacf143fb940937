package segment

import (
	"math"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/rule"
)

const (
	// Past this many different texts, as in a column of names, finding a repeat costs more memory than it saves.
	mostSharedTexts = 1 << 15
	bytesPerShared  = 64
)

// source is what a field's name stands for. That changes when an attribute is retyped, renamed or deleted.
type source struct {
	kind field.Type
	// attribute is 0 for the name and the phone.
	attribute ident.ID
}

// column is one field of every row: numbers for a number or a date, and otherwise codes into its own dictionary.
type column struct {
	source
	// zone is the merchant's. A value names another if it was stored while its attribute was text.
	zone    *time.Location
	numbers []rule.Numbers
	codes   []rule.Codes

	// texts holds the dictionary's entries end to end, so that a million names are not a million objects.
	texts  strings.Builder
	starts []int
	shared map[string]uint32
}

func newColumn(from source, zone *time.Location) *column {
	return &column{source: from, zone: zone, starts: []int{0, 0}, shared: map[string]uint32{"": 0}}
}

// add sets the row after the last.
func (c *column) add(row int, stored string) {
	block, i := row/rule.BlockSize, row%rule.BlockSize
	if c.kind == field.Text {
		if i == 0 {
			c.codes = append(c.codes, rule.Codes{})
		}
		c.codes[block][i] = c.codeOf(stored)
		return
	}
	if i == 0 {
		c.numbers = append(c.numbers, rule.Numbers{})
	}
	if c.kind == field.Date {
		stored = field.InZone(stored, c.zone)
	}
	number, present := c.kind.Measure(stored)
	if !present {
		number = math.NaN()
		if date, yearless := field.ReadYearless(stored); yearless && c.kind == field.Date {
			number = rule.Yearless(date)
		}
	}
	c.numbers[block][i] = number
}

func (c *column) codeOf(text string) uint32 {
	code, known := c.shared[text]
	if known {
		return code
	}
	code = uint32(c.Len()) //nolint:gosec // There are no more texts than rows.
	c.texts.WriteString(text)
	c.starts = append(c.starts, c.texts.Len())
	if len(c.shared) < mostSharedTexts {
		c.shared[strings.Clone(text)] = code // The text is a part of its whole row, which must not be kept.
	}
	return code
}

// Len implements rule.Dictionary.
func (c *column) Len() int { return len(c.starts) - 1 }

// Text implements rule.Dictionary.
func (c *column) Text(code uint32) string { return c.texts.String()[c.starts[code]:c.starts[code+1]] }

func (c *column) bytes() int {
	return rule.BlockSize*(8*cap(c.numbers)+4*cap(c.codes)) + c.texts.Cap() + 8*cap(c.starts) + bytesPerShared*len(c.shared)
}
