package stepper

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/view/whatif"
)

const onlyScripts = "Only a lesson or a script can be played differently."

func (m *model) prompt(next mode, label, hint, value string) {
	if !m.Scripted() {
		m.status = onlyScripts
		return
	}
	if next != guessing && m.run.Record.Header.Go != "" { // it ran in a worker
		m.status = "This run is of someone's own code. Edit the script, and give --on again."
		return
	}
	m.mode, m.input.Prompt, m.input.Placeholder = next, label, hint
	m.input.SetWidth(max(1, m.width-len(label)-1))
	m.input.SetValue(value)
	m.input.CursorEnd()
	m.input.Focus()
}

func (m *model) beginAsking() {
	m.prompt(asking, "what if> ", "a line of script, such as: crash n1, lose 12, flaw no-dedup", "")
}

// ask plays a line after the event under the cursor. A flaw or an option is
// switched for the whole script instead, and the reader stays at the same step.
func (m *model) ask(line string) {
	if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
		m.input.Reset()
		return
	}
	var next *whatif.Run
	var notice string
	var err error
	step := m.StepAt(m.at)
	if whatif.IsSwitch(line) {
		next, notice, err = m.run.Switch(line)
	} else if next, err = m.run.Do(whatif.Place{Moment: m.at, Time: m.TimeAt(m.at)}, line); err == nil {
		step = len(next.Steps) - 1
	}
	if err != nil {
		m.status = fileio.PrintableLine(err.Error())
		return
	}
	m.earlier, m.later = append(m.earlier, m.branch), nil
	m.branch = branch{place: newPlace(next.Timeline), run: next, unsaved: true}
	m.goToStep(step)
	m.status = fileio.PrintableLine(notice)
	m.input.Reset()
}

func (m *model) undo() { m.travel(&m.earlier, &m.later, "There is no what-if to undo.") }

func (m *model) redo() { m.travel(&m.later, &m.earlier, "There is no what-if to redo.") }

// travel takes the top branch of one stack, and leaves the present one on the other.
func (m *model) travel(from, to *[]branch, ifEmpty string) {
	last := len(*from) - 1
	if last < 0 {
		m.status = ifEmpty
		return
	}
	*to = append(*to, m.branch)
	m.branch, *from = (*from)[last], (*from)[:last]
}

func (m *model) beginNaming() {
	name := filepath.Base(m.Name)
	name = strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), "-what-if")
	m.prompt(naming, "save as> ", "", name+"-what-if.trace")
}

func (m *model) save(file string) {
	file = strings.TrimSpace(file)
	switch err := create(file, []byte(m.run.Script)); {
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
