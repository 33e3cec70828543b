// Package play plays a script on the reference. Package drive takes the steps,
// and this package is the hooks with which it reaches into servers and clerks.
package play

import (
	"maps"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/lesson/flawed"
	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
	_ "github.com/raftlab/raftlab/lab/tests" // for the stages that a script may name
)

// Script is one that the reference can play, any number of times.
type Script struct {
	*script.Script
	flaws []flawed.Flaw
	start startingLogs
	// steered is set if the script is played as on anyone's code, with no hooks.
	steered *scenario.Scenario
}

// Parse reads a script as it was saved, and stops at its first fault.
func Parse(saved []byte) (*Script, *script.Error) {
	text, undecoded := fileio.DecodeText(saved)
	if undecoded != nil {
		return nil, &script.Error{Message: undecoded.Error()}
	}
	parsed, err := script.Parse(string(text))
	if err != nil {
		return nil, err
	}
	s := &Script{Script: parsed}
	for _, line := range s.Lines {
		if name, ok := line.Step.(script.Flaw); ok && flawed.ByName[string(name)] == nil {
			return nil, line.Errorf("%s", script.Unknown("flaw", string(name), slices.Sorted(maps.Keys(flawed.ByName))))
		} else if ok {
			s.flaws = append(s.flaws, flawed.ByName[string(name)])
		}
	}
	if s.start, err = readStartingLogs(parsed); err != nil {
		return nil, err
	}

	stage, err := scenario.StageOf(parsed)
	// A search or a test needs no hooks, and the store of one server has none.
	if err == nil && (s.HasOpening() || stage.Part() == scenario.KVServer.Part()) {
		s.steered = new(scenario.Scenario)
		*s.steered, err = scenario.OfScript(parsed, scenario.StarterContract())
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// design leaves to the script what timers would do by chance: no election
// starts by itself, and a server waits on a request for as long as it takes.
func (s *Script) design() reference.Design {
	d := reference.Design{Options: kvraft.Options{
		Patience: 24 * time.Hour, LeaderShortcut: s.Has(script.Shortcut), IdleLimit: s.Option(script.IdleLimit).Time,
	}}
	rf := &d.Options.Raft
	rf.ManualElections, rf.Spares, rf.Lease = !s.Has(script.Timers), s.Spares, s.Option(script.Lease).Time
	rf.PreVote, rf.CheckQuorum, rf.NoOpOnElection, rf.ReadIndex = s.Has(script.PreVote), s.Has(script.CheckQuorum), s.Has(script.NoOp), s.Has(script.ReadIndex)
	rf.NoAssertions = drive.Wipes(s.Script) // the lab's rules are to show the damage, and not a panic
	switch {
	case s.Has(script.Generations):
		d.Policy = machine.Generations{Size: idsPerSecond}
	case s.Has(script.LastSequence):
		d.Policy = machine.LastSequence{}
	}
	if s.Has(script.BusinessKeys) {
		d.Policy = reference.BusinessKeys{Policy: d.DedupPolicy()}
	}
	if s.Has(script.OneTransaction) {
		d.Stores = &reference.Stores{}
	}
	for _, flaw := range s.flaws {
		flaw(&d)
	}
	return d
}
