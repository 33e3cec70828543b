package stepper

import (
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// The terminal's own colours suit its background, so it need not be asked what
// that is. Bubble Tea leaves them out under NO_COLOR, and nothing rests on them.
var (
	plain   = lipgloss.NewStyle()
	bold    = plain.Bold(true)
	faint   = plain.Faint(true)
	heading = bold.Foreground(lipgloss.Cyan)
	good    = bold.Foreground(lipgloss.Green)
	bad     = bold.Foreground(lipgloss.Red)
	fresh   = bold.Foreground(lipgloss.Yellow)
)

// environment is the process's, as Bubble Tea should see it. Any text in
// NO_COLOR turns colour off, but Bubble Tea heeds only a word for true.
func environment() []string {
	if os.Getenv("NO_COLOR") == "" {
		return os.Environ()
	}
	return append(os.Environ(), "NO_COLOR=1")
}

// marked gives text a star if it has changed.
func marked(text string, changed bool) string {
	if changed {
		return fresh.Render(text + "*")
	}
	return text
}

func wrap(text string, width int) []string {
	return strings.Split(ansi.Wrap(strings.ReplaceAll(text, "\t", "  "), width, ""), "\n")
}

// hang wraps text to the right of a label.
func hang(label, text string, width int) []string {
	indent := ansi.StringWidth(label)
	lines := wrap(text, max(width-indent, 10))
	for i := range lines {
		lines[i], label = label+lines[i], strings.Repeat(" ", indent)
	}
	return lines
}

// flow is hang for items that are better not broken in two.
func flow(label string, items []string, width int) []string {
	var lines []string
	for _, item := range items {
		if n := len(lines); n > 0 && ansi.StringWidth(label+lines[n-1]+"  "+item) <= width {
			lines[n-1] += "  " + item
		} else {
			lines = append(lines, item)
		}
	}
	return hang(label, strings.Join(lines, "\n"), width)
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

func clip(text string, width int) string { return ansi.Truncate(text, width, "…") }
