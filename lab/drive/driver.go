package drive

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
)

// Controls is how a [Driver] has servers and clients do what a step says. The
// reference has hooks for that. Any other code is steered through the network.
type Controls interface {
	Elect(*lab.Server)
	Campaign([]*lab.Server)
	SetTimers(on bool)
	Propose(at *lab.Server, names []string)
	Snapshot([]*lab.Server)
	Move(lab.Move) error
	// Serve plays a step of a client, or of a sharded store.
	Serve(script.Step)

	Wait(time.Duration)
	// Finish lets a step take its course, until heartbeats change nothing more.
	Finish()
	// EndLine is called after each line.
	EndLine()

	Look(*lab.Server, script.State) Sight
	Answer(script.Got) Sight
	Effects() int
}

// Driver plays a script.
type Driver struct {
	*Run
	Script   *script.Script
	controls Controls
	line     script.Line
	// cast is a, b and c, and then the companions of a and c, if there are five servers.
	cast []*lab.Server
	// interceptLines holds the line of each of the moves' interceptions.
	interceptLines []int
	verdicts
}

// NewDriver returns a driver for a run that has just begun.
func NewDriver(r *Run, s *script.Script, controls Controls) *Driver {
	d := &Driver{Run: r, Script: s, controls: controls, cast: slices.Clone(r.Servers)}
	r.Observe(d.noteBreach)
	return d
}

// Drive plays every line, and gives the verdicts.
func (d *Driver) Drive() {
	for _, line := range d.Script.Lines {
		d.begin(line)
		if script.IsAction(line.Step) {
			d.take(line.Step)
		}
		d.controls.EndLine()
	}
	d.conclude()
}

// begin puts a line into the record, if it is from a text.
func (d *Driver) begin(line script.Line) {
	if d.line = line; line.Number > 0 {
		d.Emit(record.Event{Kind: record.Step, Text: line.Text, Line: line.Number, Prose: line.Prose})
	}
}

func (d *Driver) take(step script.Step) {
	switch step := d.withServers(step).(type) {
	case script.Repeat:
		for range step.Times {
			d.take(step.Step)
		}
	case script.Interrupt:
		d.Interrupt(step.After, func() { d.take(step.Step) })
	case script.Expect:
		d.expect(step.Claim)
	case script.Goal, script.TakeOver: // the one is judged at the end, and the other has happened
	case script.SetTimers:
		d.controls.SetTimers(step.On)
	case script.Elect:
		d.controls.Elect(d.Awake(step.Server))
	case script.Campaign:
		d.controls.Campaign(d.allAwake(step.Servers))
		d.controls.Finish()
	case script.Propose:
		d.controls.Propose(d.Awake(step.At), step.Names)
		d.controls.Finish()
	case script.Snapshot:
		d.controls.Snapshot(d.allAwake(step.Servers))
		d.controls.Finish()
	case script.Wait:
		d.controls.Wait(step.For)
		d.controls.Finish()
	case fault.Move:
		d.move(step)
	default:
		d.controls.Serve(step)
	}
}

func (d *Driver) move(move fault.Move) {
	err := d.controls.Move(move)
	d.Require(err == nil, "%v", err)
	d.Moves().HoldForFrozen()
	for len(d.interceptLines) < len(d.Moves().Interceptions()) {
		d.interceptLines = append(d.interceptLines, d.line.Number)
	}
	switch move.(type) {
	case fault.Intercept, fault.Divert, fault.Freeze: // these only prepare what is to come
	default:
		d.controls.Finish()
	}
}

// withServers gives a move with servers in the place of its roles. Any other step stays as it is.
func (d *Driver) withServers(step script.Step) script.Step {
	one := func(name string) string {
		if name == "" || d.isClient(name) {
			return name
		}
		return d.Named(name).Name
	}
	side := func(name string) []string {
		if one(name) == name {
			return []string{name}
		}
		return lab.Names(d.sideOf(d.Named(name))...)
	}
	switch step := step.(type) {
	case script.Isolate:
		return fault.Split(side(step.Server), d.Script.ServerNames())
	case fault.Move:
		return fault.Cast(step, one, side)
	}
	return step
}

func (d *Driver) isClient(name string) bool {
	return slices.Contains(d.Script.Clients, name) || name == script.Admin
}

// Named returns the server that a name stands for. A group's name stands for its
// leader of the latest term, and "" for the cluster's.
func (d *Driver) Named(name string) *lab.Server {
	if x := d.Server(name); x != nil {
		return x
	}
	if i := slices.Index([]string{script.A, script.B, script.C}, name); i >= 0 {
		return d.cast[i]
	}
	if d.Script.GID(name) > 0 {
		leader := d.Leader(d.named(d.Script.ServersOf(name))...)
		d.Require(leader != nil, `no server of %s leads yet: let one time out first, as in "campaign %[1]s-1"`, name)
		return leader
	}
	// A search does not stop for want of a leader, and a store of one server has none.
	if d.Script.Has(script.Search) || d.Servers[0].IsPlain() {
		return cmp.Or(d.Leader(), d.cast[0])
	}
	d.Require(d.Leader() != nil, `no server leads yet: let one time out first, as in "campaign n1"`)
	return d.Leader()
}

func (d *Driver) named(names []string) (servers []*lab.Server) {
	for _, name := range names {
		servers = append(servers, d.Named(name))
	}
	return servers
}

// Awake is [Driver.Named] for a server that must be able to act.
func (d *Driver) Awake(name string) *lab.Server {
	x := d.Named(name)
	d.Require(x.Up(), "%s is down", x.Name)
	d.Require(!d.Moves().Frozen(x.Name), "%s is frozen", x.Name)
	return x
}

func (d *Driver) allAwake(names []string) (servers []*lab.Server) {
	for _, name := range names {
		servers = append(servers, d.Awake(name))
	}
	return servers
}

// GroupOf returns the servers that share a log with x.
func (d *Driver) GroupOf(x *lab.Server) []*lab.Server {
	for _, group := range d.Script.GroupNames() {
		if names := d.Script.ServersOf(group); slices.Contains(names, x.Name) {
			return d.named(names)
		}
	}
	if d.Script.Names != nil {
		return d.named(d.Script.Names)
	}
	return d.Servers
}

// sideOf returns a server and its companion. In a search on five servers, a and c
// each have one. So any two of a, b and c make a majority, and no one of them does.
func (d *Driver) sideOf(x *lab.Server) []*lab.Server {
	if len(d.cast) == 5 && d.Script.Has(script.Search) {
		for _, side := range [][]*lab.Server{{d.cast[0], d.cast[3]}, {d.cast[2], d.cast[4]}} {
			if slices.Contains(side, x) {
				return side
			}
		}
	}
	return []*lab.Server{x}
}

// IsCut reports whether the link between two servers is down, in either direction.
func (d *Driver) IsCut(a, b *lab.Server) bool {
	link := labrpc.Link{From: a.Name, To: b.Name}
	return slices.ContainsFunc(d.Net.Cuts(), func(cut labrpc.Link) bool { return cut.Matches(link) || cut.Matches(link.Reverse()) })
}

// Require ends the run, and says why, if the step cannot happen.
func (d *Driver) Require(possible bool, format string, args ...any) {
	if !possible {
		d.Fail(d.atLine(record.ImpossibleStep, fmt.Sprintf(format, args...)))
	}
}

// atLine quotes no events, since the steps so far are the evidence.
func (d *Driver) atLine(rule record.Rule, text string) *record.Check {
	check := rule.Broken(nil, "%s", text)
	check.Line, check.Evidence = d.line.Number, []record.Clue{}
	return check
}
