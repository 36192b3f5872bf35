package render

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

// A Progress is a progress bar. It is drawn only on a terminal, and only after displayDelay.
type Progress struct {
	out         *os.File // nil if the output is not a terminal
	description string
	countTotal  func() int64
	options     []progressbar.Option
	startTime   time.Time
	doneCount   int64
	bar         *progressbar.ProgressBar
}

const displayDelay = 200 * time.Millisecond

// NewProgress returns a bar that counts items. countTotal is called at most once, when the bar is
// first drawn.
func NewProgress(out *os.File, description string, countTotal func() int64) *Progress {
	if !IsTerminal(out) {
		out = nil
	}
	return &Progress{out: out, description: description, countTotal: countTotal, startTime: time.Now()}
}

// ShowBytes makes the bar format its counts as byte sizes.
func (p *Progress) ShowBytes() *Progress {
	p.options = append(p.options, progressbar.OptionShowBytes(true))
	return p
}

// Increment adds one to the count.
func (p *Progress) Increment() { p.Add(1) }

// Add adds n to the count. Write errors are ignored, since they should not stop the command.
func (p *Progress) Add(n int64) {
	p.doneCount += n
	if p.out == nil || time.Since(p.startTime) < displayDelay {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(max(p.countTotal(), 1), append(p.options,
			progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(p.description), progressbar.OptionShowCount(),
			progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(30))...)
	}
	// The total does not include archive members, so the count can exceed it.
	if p.doneCount >= p.bar.GetMax64() {
		p.bar.ChangeMax64(p.doneCount + 1)
	}
	_ = p.bar.Set64(p.doneCount)
}

// Hide clears the bar's line for other output. The next Add draws it again.
func (p *Progress) Hide() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// Close erases the bar permanently.
func (p *Progress) Close() {
	p.Hide()
	p.out, p.bar = nil, nil
}
