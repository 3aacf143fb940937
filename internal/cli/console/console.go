// Package console is the input and output of the commands that talk to a person: lines, prompts and progress bars.
package console

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Console writes text for a person to read. It escapes control characters, so a customer's data cannot act on the terminal.
type Console struct {
	out io.Writer
	// Terminal is set if the output is an interactive terminal.
	Terminal bool
	numbers  *message.Printer
}

// New returns a console on the command's output.
func New(cmd *cobra.Command) *Console {
	c := &Console{out: cmd.OutOrStdout(), numbers: message.NewPrinter(language.English)}
	if file, ok := c.out.(*os.File); ok {
		c.Terminal = term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	}
	return c
}

// Line writes one line, with thousands separators in its numbers.
func (c *Console) Line(format string, args ...any) {
	fmt.Fprintln(c.out, Printable(c.numbers.Sprintf(format, args...)))
}

// Heading writes an empty line and then a line, which is bold on a terminal.
func (c *Console) Heading(format string, args ...any) {
	c.Prompt(format, args...)
	fmt.Fprintln(c.out)
}

// Prompt is Heading with the line left open for an answer.
func (c *Console) Prompt(format string, args ...any) {
	line := Printable(c.numbers.Sprintf(format, args...))
	if c.Terminal && os.Getenv("NO_COLOR") == "" {
		line = "\x1b[1m" + line + "\x1b[0m"
	}
	fmt.Fprintf(c.out, "\n%s", line)
}

// Count returns a number with its noun, such as "1 part" or "1,200 parts".
func (c *Console) Count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return c.numbers.Sprintf("%d %s", n, many)
}

// Printable escapes the characters that would move the cursor, change colours or reorder the line.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
