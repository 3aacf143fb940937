package segment

import (
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// maxSharedTexts bounds deduplication. With more distinct texts, as in a column of names, it costs more memory than it
// saves.
const maxSharedTexts = 1 << 15

// These say whether a column deduplicates its texts, which is not worthwhile in a column that is read once and dropped.
const sharing, notSharing = true, false

// source is what a field's name refers to. It changes when an attribute is retyped, renamed or deleted.
type source struct {
	kind field.Type
	// attribute is 0 for the name and the phone.
	attribute ident.ID
}

// column is one field of every row: numbers for a number or a date, and otherwise codes into its own dictionary.
type column struct {
	source
	// zone is the merchant's time zone. A value may have its own offset if it was stored while its attribute was text.
	zone    *time.Location
	numbers []rule.Numbers
	codes   []rule.Codes

	texts dictionary
	// shared is nil if texts are not shared.
	shared map[string]uint32
}

func newColumn(from source, zone *time.Location, share bool) *column {
	c := &column{source: from, zone: zone}
	c.texts.add("") // Code 0 is the missing value.
	if share {
		c.shared = map[string]uint32{}
	}
	return c
}

// add appends a value. row must be the number of rows so far.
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
	if c.shared != nil && len(c.shared) < maxSharedTexts {
		c.shared[c.texts.Text(code)] = code // The key is the dictionary's copy, because text would keep its whole row in memory.
	}
	return code
}
