package segment

import (
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Past this many different texts, as in a column of names, finding a repeat costs more memory than it saves.
const mostSharedTexts = 1 << 15

// Whether a column stores a repeated text once. That does not pay in one that is read once and dropped.
const sharing, notSharing = true, false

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

	texts dictionary
	// shared is nil if texts are not shared.
	shared map[string]uint32
}

func newColumn(from source, zone *time.Location, share bool) *column {
	c := &column{source: from, zone: zone}
	if c.texts.add(""); share {
		c.shared = map[string]uint32{}
	}
	return c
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
	if known || text == "" {
		return code
	}
	code = c.texts.add(text)
	if c.shared != nil && len(c.shared) < mostSharedTexts {
		c.shared[c.texts.Text(code)] = code // The text itself is a part of its whole row, which must not be kept.
	}
	return code
}
