package cli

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

// console writes for a person to read. Nothing that it is given can act on the terminal.
type console struct {
	out      io.Writer
	terminal bool
	numbers  *message.Printer
}

func newConsole(cmd *cobra.Command) *console {
	c := &console{out: cmd.OutOrStdout(), numbers: message.NewPrinter(language.English)}
	if file, ok := c.out.(*os.File); ok {
		c.terminal = term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	}
	return c
}

// say writes one line, with its numbers' digits in groups.
func (c *console) say(format string, args ...any) {
	fmt.Fprintln(c.out, printable(c.numbers.Sprintf(format, args...)))
}

// heading is say after an empty line, and in bold on a terminal.
func (c *console) heading(format string, args ...any) {
	c.ask(format, args...)
	fmt.Fprintln(c.out)
}

// ask is heading with the line left open for an answer.
func (c *console) ask(format string, args ...any) {
	line := printable(c.numbers.Sprintf(format, args...))
	if c.terminal && os.Getenv("NO_COLOR") == "" {
		line = "\x1b[1m" + line + "\x1b[0m"
	}
	fmt.Fprintf(c.out, "\n%s", line)
}

// count spells "1 part" and "1,200 parts".
func (c *console) count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return c.numbers.Sprintf("%d %s", n, many)
}

// printable spells out what would move the cursor, change colours or reorder the line.
func printable(text string) string {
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
