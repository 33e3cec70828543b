package stepper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

// A "what if" plays the script again from the top: the steps up to here, and
// then the typed line. Runs repeat exactly, so the past comes out the same.

const (
	whatIfProse = "What if the run goes on like this instead?"
	onlyScripts = "Only a lesson or a script can be played differently."
)

func (m *model) prompt(next mode, label, hint, value string) {
	if !m.Scripted() {
		m.status = onlyScripts
		return
	}
	m.mode, m.input.Prompt, m.input.Placeholder = next, label, hint
	m.input.SetWidth(max(1, m.width-len(label)-1))
	m.input.SetValue(value)
	m.input.CursorEnd()
	m.input.Focus()
}

func (m *model) beginAsking() {
	if m.prompt(asking, "what if> ", "a line of script, such as: crash n1", ""); m.mode == asking {
		m.goToStep(m.StepAt(m.at))
	}
}

func (m *model) ask(line string) {
	if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
		m.input.Reset()
		return
	}
	steps := stepsOf(m.record)
	kept := m.StepAt(m.at) + 1
	typed := max(0, m.typed-(len(steps)-kept))
	if steps[kept-1].Text == "" { // the closing prose
		kept--
	}
	added := record.Event{Text: line}
	if typed == 0 {
		added.Prose = whatIfProse
	}

	played, err := traces.Play(m.record.Header.Name, scriptOf(append(steps[:kept:kept], added)))
	switch {
	case err != nil:
		m.status = fileio.PrintableLine(errorText(err))
	case len(stepsOf(played)) <= kept:
		m.status = "The run has stopped at a line that failed. Step back, or undo, and ask from there."
	default:
		m.earlier = append(m.earlier, m.branch)
		m.branch = branch{place: newPlace(played), record: played, typed: typed + 1, unsaved: true}
		m.goToStep(kept)
		m.input.Reset()
	}
}

// errorText leaves out the file and line, which are of a script that the reader has not seen.
func errorText(err error) string {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return err.Error()
}

func (m *model) undo() {
	last := len(m.earlier) - 1
	if last < 0 {
		m.status = "There is no what-if to undo."
		return
	}
	m.branch, m.earlier = m.earlier[last], m.earlier[:last]
}

func (m *model) beginNaming() {
	name := filepath.Base(m.Name)
	name = strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), "-what-if")
	m.prompt(naming, "save as> ", "", name+"-what-if.trace")
}

func (m *model) save(file string) {
	file = strings.TrimSpace(file)
	switch err := create(file, scriptOf(stepsOf(m.record))); {
	case errors.Is(err, fs.ErrExist):
		m.status = fileio.PrintableLine(file + " exists already. Choose another name.")
	case err != nil:
		m.status = fileio.PrintableLine(err.Error())
	default:
		m.mode, m.unsaved, m.status = stepping, false, fileio.PrintableLine("Saved. Play it with: raftlab trace run "+file)
	}
}

// create first takes the name, which fails if anything has it.
func create(file string, content []byte) error {
	empty, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) //nolint:gosec // the umask decides
	if err != nil {
		return err
	}
	if err := errors.Join(empty.Close(), fileio.WriteBytes(file, content)); err != nil {
		return errors.Join(err, os.Remove(file))
	}
	return nil
}

func stepsOf(r *record.Record) []record.Event {
	var steps []record.Event
	for _, e := range r.Events {
		if e.Kind == record.Step {
			steps = append(steps, e)
		}
	}
	return steps
}

// scriptOf writes steps back as a script. A record holds every line that ran,
// with its prose, so a saved one serves as well as the script itself.
func scriptOf(steps []record.Event) []byte {
	var script []byte
	for i, step := range steps {
		if step.Prose != "" {
			if i > 0 {
				script = append(script, '\n')
			}
			for line := range strings.SplitSeq(wrapProse(step.Prose), "\n") {
				script = fmt.Appendln(script, strings.TrimSpace("# "+line))
			}
		}
		if step.Text != "" {
			script = fmt.Appendln(script, step.Text)
		}
	}
	return script
}

// wrapProse breaks at spaces only, since a script reads a line's end as one.
func wrapProse(prose string) string {
	const width = 76
	var wrapped []byte
	column := 0
	for word := range strings.SplitAfterSeq(prose, " ") {
		if column > 0 && column+ansi.StringWidth(word) > width {
			wrapped, column = append(wrapped, '\n'), 0
		}
		wrapped = append(wrapped, word...)
		if _, rest, broken := strings.Cut(word, "\n\n"); broken {
			word, column = rest, 0
		}
		column += ansi.StringWidth(word)
	}
	return string(wrapped)
}
