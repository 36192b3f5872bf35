package render

import (
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/tracegate/tracegate/detectors"
)

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// A Palette applies ANSI styles to text. The zero Palette returns text unchanged.
type Palette struct{ enabled bool }

// NewPalette returns a Palette that is enabled if f is a terminal, NO_COLOR is unset and TERM is
// not dumb.
func NewPalette(f *os.File) Palette {
	return Palette{IsTerminal(f) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// A Style is an ANSI SGR parameter, or several joined by semicolons.
type Style string

// The styles.
const (
	Bold    Style = "1"
	Dim     Style = "2"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// Paint returns text in the given style.
func (p Palette) Paint(style Style, text string) string {
	if !p.enabled || text == "" {
		return text
	}
	return fmt.Sprintf("\x1b[%sm%s\x1b[0m", style, text)
}

// SeverityStyle returns the style of severity s.
func SeverityStyle(s detectors.Severity) Style {
	return [...]Style{Green, Dim, Cyan, Yellow, Red, Bold + ";" + Red}[s]
}

// PaintSeverity returns text in the style of severity s.
func (p Palette) PaintSeverity(s detectors.Severity, text string) string {
	return p.Paint(SeverityStyle(s), text)
}
