package cli

import (
	"github.com/schollz/progressbar/v3"
)

// meter shows how far some work has come: as a bar on a terminal, and elsewhere as a line for each tenth.
type meter struct {
	out    *console
	unit   string
	bar    *progressbar.ProgressBar
	tenths int64
}

func (c *console) meter(unit string) *meter { return &meter{out: c, unit: unit} }

func (m *meter) show(done, total int64) {
	if total <= 0 || done >= total {
		return
	}
	if !m.out.terminal {
		if tenths := 10 * done / total; tenths > m.tenths {
			m.tenths = tenths
			m.out.say("  %d of %d %s", done, total, m.unit)
		}
		return
	}
	if m.bar == nil {
		m.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(m.out.out), progressbar.OptionSetWidth(24),
			progressbar.OptionSetDescription("  "+m.unit), progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(true))
	}
	if m.bar.GetMax64() != total {
		m.bar.ChangeMax64(total)
	}
	_ = m.bar.Set64(done) // A bar that cannot be drawn stops nothing.
}

// note writes a line where the bar was.
func (m *meter) note(text string) {
	m.clear()
	m.out.say("  %s", text)
}

func (m *meter) clear() {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
}
