package record

import (
	"fmt"
	"strings"
	"time"
)

// Summary gives the check in one line: "Election Safety (§5.2): n1 and n2 both lead term 3".
func (c *Check) Summary() string {
	summary := c.Rule
	if c.Section != "" {
		summary += " (" + c.Section + ")"
	}
	if first, _, _ := strings.Cut(c.Detail, "\n"); first != "" {
		summary += ": " + first
	}
	return summary
}

// String gives the summary, the rest of the detail, and the evidence.
func (c *Check) String() string {
	lines := []string{c.Summary()}
	if _, more, ok := strings.Cut(c.Detail, "\n"); ok {
		lines = append(lines, strings.Split(more, "\n")...)
	}
	for _, clue := range c.Evidence {
		lines = append(lines, fmt.Sprintf("%8s  %s", Clock(clue.At), clue.Text))
	}
	return strings.Join(lines, "\n  ")
}

// Clock gives a virtual time as "1.204s".
func Clock(at time.Duration) string { return fmt.Sprintf("%.3fs", at.Seconds()) }

// Verdict gives the status as views head a check with it: "FAIL".
func (c *Check) Verdict() string {
	if c.Expected {
		return "FAILS AS EXPECTED"
	}
	return strings.ToUpper(string(c.Status))
}
