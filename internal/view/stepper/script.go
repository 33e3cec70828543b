package stepper

import (
	"cmp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/view/timeline"
)

// story is the step's line and prose, and under them the lines that were folded into it.
func (p painter) story() panel {
	step := p.currentStep()
	var lines, folded []string
	if step.Text != "" {
		lines = hang(bold.Render("> "), bold.Render(step.Text), p.width)
	}
	if step.Prose != "" && (p.brief || !step.Continues) {
		lines = append(lines, wrap(strings.ReplaceAll(step.Prose, "\n\n", "\n"), p.width)...)
	}
	for _, line := range step.Lines {
		switch {
		case line.First > p.at:
		case line.Expected != nil:
			folded = append(folded, outcome(line))
		case line.Text != step.Text && line.Kind != timeline.GoalLine:
			folded = append(folded, "+ "+line.Text)
		}
	}
	if folded != nil {
		lines = append(lines, flow("", folded, p.width)...)
	}
	return panel{lines: lines, least: 7}
}

func outcome(line timeline.Line) string {
	claim := cmp.Or(line.Claim, line.Text)
	if line.Expected.Held {
		return good.Render("✓ ") + claim
	}
	return bad.Render("✕ "+claim) + " (got " + line.Expected.Answer + ")"
}

// goals tells how a challenge stands at the end of its run.
func (p painter) goals() panel {
	var lines []string
	for _, goal := range p.Goals {
		if goal.Met {
			lines = append(lines, p.entry(good.Render("✓ "), goal.Text)...)
		} else {
			lines = append(lines, p.entry("○ ", goal.Text+faint.Render(" ("+goal.Obstacle+")"))...)
		}
	}
	title := "Goal, to be met by the last step (: adds one)"
	if !slices.ContainsFunc(p.Goals, func(g timeline.Goal) bool { return !g.Met }) {
		title = "Goal met"
	}
	return panel{title: title, lines: lines, least: len(lines)}
}

// listing gives so many rows of the script, around the present step. It can
// keep back the expectations that are still to come.
func (p *place) listing(rows int, secret bool) []string {
	var lines []string
	current := 0
	for i, step := range p.Steps {
		if i > 0 && !step.Continues {
			lines = append(lines, "")
		}
		for _, line := range step.Lines {
			text := "  " + line.Text
			switch here := i == p.StepAt(p.at); {
			case here:
				text, current = bold.Render("▸ "+line.Text), len(lines)
			case line.First > p.at && line.Kind == timeline.ExpectLine && secret:
				text = faint.Render("  expect ?")
			case line.First > p.at:
				text = faint.Render(text)
			}
			if line.Text != "" {
				lines = append(lines, text)
			}
		}
	}
	first := max(0, min(current-rows/2, len(lines)-rows))
	return lines[first:min(len(lines), first+rows)]
}
