package console

import "github.com/schollz/progressbar/v3"

// Progress shows how far some work has come: as a bar on a terminal, and elsewhere as a line for each tenth.
type Progress struct {
	out    *Console
	unit   string
	bar    *progressbar.ProgressBar
	tenths int64
}

// NewProgress starts a display of work that is counted in unit, such as "rows".
func (c *Console) NewProgress(unit string) *Progress { return &Progress{out: c, unit: unit} }

// Update shows how much of the work is done.
func (p *Progress) Update(done, total int64) {
	if total <= 0 || done >= total {
		return
	}
	if !p.out.Terminal {
		if tenths := 10 * done / total; tenths > p.tenths {
			p.tenths = tenths
			p.out.Line("  %d of %d %s", done, total, p.unit)
		}
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(p.out.out), progressbar.OptionSetWidth(24),
			progressbar.OptionSetDescription("  "+p.unit), progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(true))
	}
	if p.bar.GetMax64() != total {
		p.bar.ChangeMax64(total)
	}
	_ = p.bar.Set64(done) // A bar that cannot be drawn stops nothing.
}

// Line writes a line where the bar was.
func (p *Progress) Line(text string) {
	p.Clear()
	p.out.Line("  %s", text)
}

// Clear removes the bar.
func (p *Progress) Clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
