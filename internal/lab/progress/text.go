package progress

import (
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab/scenario"
)

// state is the heading under which a stage is listed.
type state string

const (
	done        state = "done"
	doneEarlier state = "done earlier"
	failing     state = "failing"
	notRun      state = "not run"
	current     state = "current"
	toCome      state = "to come"
	notBegun    state = "not begun"
	optional    state = "optional"
)

// Folder returns the package of a starter in which a part of the coursework is written.
func Folder(part string) string {
	return map[string]string{"raft": "./raft", "kv": "./kvraft", "kvsrv": "./kvsrv", "shards": "./shardkv"}[part]
}

// String lists the stages, and ends with the command to run next.
func (b *Board) String() string {
	step, found := b.Current()
	listed, isAhead := map[state][]Stage{}, false
	for _, stage := range b.Stages {
		s := b.stateOf(stage, isAhead)
		if found && stage.Stage == step.Stage {
			s, isAhead = current, true
		}
		listed[s] = append(listed[s], stage)
	}

	var text strings.Builder
	fmt.Fprintf(&text, "Your progress: %d of %d stages done\n", len(listed[done])+len(listed[doneEarlier]), len(b.Stages)-len(listed[optional]))
	for _, s := range []state{done, doneEarlier, failing, notRun, current, toCome, notBegun, optional} {
		if listed[s] == nil {
			continue
		}
		line := names(listed[s])
		if s == doneEarlier {
			line += " (not run since your last edit)"
		} else if steps := listed[s][0].Steps; s == current && step.Title != "" {
			number := 1 + slices.IndexFunc(steps, func(other scenario.Step) bool { return other.Name == step.Name })
			line += fmt.Sprintf(", step %d of %d: %s", number, len(steps), step.Title)
		}
		fmt.Fprintf(&text, "  %-12s  %s\n", s, line)
	}
	if found {
		return text.String() + "\n" + b.adviceOn(step)
	}
	return text.String() + "\n" + b.adviceAtTheEnd(listed)
}

func (b *Board) stateOf(stage Stage, isAhead bool) state {
	isOpen := slices.ContainsFunc(stage.Steps, b.isOpen)
	switch {
	case stage.Off && IsOptional(stage.Stage):
		return optional
	case stage.Off:
		return notBegun
	case !isOpen && b.has(stage, func(r Result) bool { return r.Age == OlderCode }):
		return doneEarlier
	case !isOpen:
		return done
	case isAhead:
		return toCome
	case b.has(stage, hasFailed):
		return failing
	}
	return notRun
}

func names(stages []Stage) string {
	var names []string
	for _, stage := range stages {
		name := string(stage.Stage)
		if stage.CoursePart != "" {
			name += " (" + stage.CoursePart + ")"
		} else if isWarmUp(stage.Stage) {
			name += " (the warm-up)"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

func (b *Board) adviceOn(step scenario.Step) (advice string) {
	if test, err := scenario.Find(b.firstTest(step, hasFailed)); err == nil {
		advice = fmt.Sprintf("The test to fix first is %s. It checks that %s.\n", test.Name, test.About)
	}
	if b.InStarter {
		advice += fmt.Sprintf("Read step %s in %s, and write your code in %s.\n", step.Name, step.Stage.Handout(), Folder(step.Stage.Part()))
	}
	return advice + runNext(b.next(step))
}

// adviceAtTheEnd is for when no step is left in the stages that have been begun.
func (b *Board) adviceAtTheEnd(listed map[state][]Stage) string {
	if listed[doneEarlier] != nil {
		return "Check that your last edits have not broken an earlier stage.\n" + runNext(b.Everything)
	}
	left := listed[notBegun]
	if left == nil {
		return "Every stage that is not optional passes. One seed can miss a bug, so try more seeds.\n" + runNext(b.Everything+" --seeds 20")
	}
	// A student who has skipped the warm-up is offered it last.
	stage := left[max(0, slices.IndexFunc(left, func(s Stage) bool { return !isWarmUp(s.Stage) }))]
	advice := fmt.Sprintf("You have not begun the stage %s, which is next if your course asks for it.\n", stage.Stage)
	if b.InStarter {
		advice += fmt.Sprintf("Read %s, which says how to turn its tests on.\n", stage.Handout())
	}
	return advice + runNext(b.Command(stage.Steps[0]))
}

func runNext(command string) string { return "Next, run:\n  " + command + "\n" }
