package imports

import (
	"regexp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

var (
	errLeaver = problem.Define(problem.Invalid, "staff_left",
		"column %.60q says that this person has left; hand their work over on the staff page, or leave that column out",
		"%.60q 列表明此人已离职；请在员工页面办理交接，或忽略该列")

	leftWord   = regexp.MustCompile(`^(已?离职|已?離職|停用|left|resigned|terminated|inactive)$`)
	leftHeader = regexp.MustCompile(`^(是否)?已?(离职|離職)(日期|时间)?$|^(termination|leaving|exit)date$`)
)

// leaverIn returns a problem if an unmapped column shows that the person has left, as 离职 does. Importing them as active
// would keep sending them digests.
func (c columns) leaverIn(cells []string) *problem.Problem {
	for at, cell := range cells[:min(len(cells), len(c.names))] {
		if cell == "" || c.fieldAt(at) != "" || slices.Contains(c.decided, at) {
			continue
		}
		affirms := sheet.IsDate(cell) || slices.Contains(flags[true], statusKey(cell))
		if leftWord.MatchString(statusKey(cell)) || affirms && leftHeader.MatchString(roster.Bare(c.names[at])) {
			return errLeaver.New(c.names[at])
		}
	}
	return nil
}
