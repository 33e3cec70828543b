package scenario

import (
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/script"
)

// Search is the scenario of a stage that plays scripts from a space of them.
// It has a run for each script of the corpus at least, and each run draws so many episodes more.
func Search(lab func(*drive.Search), space *plan.Space, runs, drawn int) Scenario {
	return Scenario{
		Name: "search", About: "every rule holds in many short runs, in which the lab adds faults wherever it sees something suspicious",
		Runs: runs, Beyond: true, Space: space, lab: lab, drawn: drawn,
	}
}

// BuiltSearch is [Search] for a stage that must make the servers too.
func BuiltSearch(build func(*drive.Run) (node func(lab.Boot) lab.Node, work func(*drive.Search)), space *plan.Space, runs, drawn int) Scenario {
	s := Search(nil, space, runs, drawn)
	s.buildLab = build
	return s
}

// Script returns the script that a seed plays, or nil if the scenario is written in Go.
func (s Scenario) Script(seed uint64) *script.Script {
	if s.script != nil || s.Space == nil {
		return s.script
	}
	return s.ScriptOf(s.Space.Deal(s.choices(seed).Dice(choice.Plan), int(seed/seedsApart)%s.Runs, s.drawn), seed)
}

// ScriptOf returns the script in which a search plays a plan.
func (s Scenario) ScriptOf(p plan.Plan, seed uint64) *script.Script {
	return script.Of(slices.Concat([]script.Step{
		script.Version(script.NewestVersion), script.Cluster{Voters: p.Servers}, script.Stage(s.Stage),
		script.With{Option: script.Search}, script.With{Option: script.Seed, Number: seed},
	}, p.Steps)...)
}

// OfScript returns the scenario that plays a script on code with this contract,
// which offers no hooks. Its seed is the script's own.
func OfScript(s *script.Script, contract lab.Contract) (Scenario, *script.Error) {
	stage, err := StageOf(s)
	if err != nil {
		return Scenario{}, err
	}
	d := stage.definition()
	reach := ReachOf(s, contract)
	if err := reach.Unplayable(s); err != nil {
		return Scenario{Stage: stage}, err
	}
	if s.HasOpening() {
		return d.opening(s, reach)
	}

	servers := s.Voters + s.Spares
	switch { // the controller of a sharded store is as the course has it
	case d.Layer.HasGroups && contract.Versioned:
		servers = 1
	case d.Layer.HasGroups:
		servers = max(servers, 3)
	}
	chosen := d.complete(Scenario{
		Name: "script", About: "the script's expectations hold", Beyond: true,
		MaxRaftState: int(s.Option(script.MaxLogBytes).Number), Scheduling: Plain, readsMessages: true, script: s,
		Play: func(r *drive.Run) { drive.Steer(r, s, reach) },
	})
	chosen.Servers = []int{servers}
	return chosen, nil
}

func (d Definition) search(s *script.Script) (Scenario, *script.Error) {
	if s.Voters == 1 && !d.Layer.Extra {
		return Scenario{}, &script.Error{Message: "a search of the stage " + string(d.Stage) + " has a cluster of 3 or of 5"}
	}
	for _, own := range d.Scenarios() {
		if own.Space != nil {
			own.script = s
			return d.complete(own), nil
		}
	}
	return Scenario{}, &script.Error{Message: "the stage " + string(d.Stage) + " has no search"}
}

// Unjudged lists the expectations of a script that cannot be judged on code with this contract.
func Unjudged(s *script.Script, contract lab.Contract) []*script.Error {
	return ReachOf(s, contract).Unjudged(s)
}

// ReachOf says what a script can do with code that has this contract.
func ReachOf(s *script.Script, contract lab.Contract) drive.Reach {
	stage, _ := StageOf(s) // OfScript reports any fault
	layer := stage.definition().Layer
	isBareRaft := layer.Name == Persistence.Layer()
	return drive.Reach{
		Service: layer.Clerk != nil, Sums: contract.Sessions && !layer.Extra,
		FaultsOnly: s.HasOpening() && (layer.Extra || layer.Clerk == nil && !isBareRaft),
	}
}

// StageOf returns the stage that a script names, or else the first that has what it needs.
func StageOf(s *script.Script) (Stage, *script.Error) {
	i := slices.IndexFunc(s.Lines, func(line script.Line) bool { return line.Step == script.Stage(s.Stage) })
	switch {
	case s.Test.Name != "":
		test, fault := testOf(s)
		return test.Stage, fault
	case i >= 0:
	case s.Groups.Count > 0:
		return ShardKV, nil
	case len(s.Clients) > 0:
		return KV, nil
	case drive.ChangesMembers(s):
		return Membership, nil
	default:
		return Persistence, nil
	}

	var names []string
	for _, stage := range Stages() {
		names = append(names, string(stage))
	}
	switch layer := Stage(s.Stage).definition().Layer; {
	case !slices.Contains(names, s.Stage):
		return "", s.Lines[i].Errorf("%s", script.Unknown("stage", s.Stage, names))
	case s.Has(script.Search): // the stage's own search knows its servers and clients
	case layer.Clerk == nil && layer.Part != Persistence.Part():
		return "", s.Lines[i].Errorf("a script has no steps for the stage %s; name a stage of Raft, or of a key/value store", s.Stage)
	case layer.Clerk == nil && len(s.Clients) > 0:
		return "", s.Lines[i].Errorf("the stage %s is a bare Raft, which has no clients", s.Stage)
	case layer.HasGroups != (s.Groups.Count > 0):
		return "", s.Lines[i].Errorf(`a script has a line of "groups" if its stage is a sharded store, and only then`)
	}
	return Stage(s.Stage), nil
}
