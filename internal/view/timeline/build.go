package timeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// builder folds events into a Timeline, one at a time.
type builder struct {
	Timeline
	traffic
	placement placement
	followers map[int][]record.Follower // by the lane of their leader

	steps    map[int]script.Step // by Event.Line
	laneOf   map[string]int      // by name
	momentOf map[int]int         // by Event.Seq
	cause    *record.Check
	causeAt  int

	isWorkers bool // the run is of someone's own code
	finding   *record.Finding
	findingAt int
	lastSeq   int
	names     map[string]map[string]string // each server's, for the parts of its state
	inferred  map[string]record.Raft       // the latest of each server that is up
}

func newBuilder(r *record.Record) *builder {
	b := &builder{
		Timeline: Timeline{Name: brief(r.Header.Name), Seed: r.Header.Seed, Cut: r.Cut, Opaque: true},
		traffic:  newTraffic(), steps: stepsOf(r), followers: map[int][]record.Follower{},
		laneOf: map[string]int{}, momentOf: map[int]int{},
		isWorkers: r.Header.Go != "", finding: r.Finding(), findingAt: None, names: map[string]map[string]string{}, inferred: map[string]record.Raft{},
	}
	b.Replay = fileio.PrintableLine(r.Header.Replay)
	b.CanBeDebugged = strings.HasPrefix(b.Replay, "raftlab replay ") || strings.HasPrefix(b.Replay, "raftlab trace run ")
	serversOnly := []record.Kind{record.Boot, record.Role, record.RaftState, record.ServiceState, record.InferredState, record.Apply}
	for _, e := range r.Events {
		if slices.Contains(serversOnly, e.Kind) {
			b.addLane(e.Node, true)
		}
		b.Opaque = b.Opaque && e.Kind != record.RaftState
		if e.Kind == record.InferredState && e.Inferred != nil {
			b.Inferred, b.Opaque = true, b.Opaque && e.Inferred.Names["log"] == ""
		}
	}
	named := map[string]bool{}
	for _, e := range r.Events {
		if e.Kind != record.Log { // the lab prints too, and has no lane
			named[e.Node], named[e.Peer] = true, true
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(named), record.CompareNames) {
		b.addLane(name, false)
	}
	b.foundGroups(r)
	return b
}

func (b *builder) addLane(name string, server bool) {
	if name != "" && b.lane(name) == None {
		b.laneOf[name] = len(b.Lanes)
		lane := Lane{Name: brief(name), First: None}
		if server {
			lane.Server, lane.Group, lane.First = true, brief(record.GroupName(name)), 0
		}
		b.Lanes = append(b.Lanes, lane)
	}
}

func (b *builder) lane(name string) int {
	if lane, ok := b.laneOf[name]; ok {
		return lane
	}
	return None
}

func (b *builder) isServer(lane int) bool { return lane != None && b.Lanes[lane].Server }

// now is the latest moment.
func (b *builder) now() int { return max(0, len(b.Moments)-1) }

// isMoment is false of a change of state, which belongs to the event that brought it
// about, and of the finding, which belongs to the step that it tells of.
func isMoment(e *record.Event) bool {
	return !slices.Contains([]record.Kind{record.RaftState, record.ServiceState, record.InferredState, record.OutlookState, record.Diagnosed}, e.Kind)
}

func (b *builder) add(e *record.Event) {
	// A change that a timer brings about has no event to belong to.
	if isMoment(e) || e.Kind == record.InferredState && len(b.Moments) > 0 && e.At > b.Moments[b.now()].At {
		b.addMoment(e)
	}
	b.updateShards(e)
	if e.Kind == record.OutlookState {
		b.addOutlook(e)
	} else if lane := b.lane(e.Node); lane != None {
		b.updateStanding(&b.Lanes[lane], e)
		if b.Lanes[lane].Server {
			b.updateServer(&b.Lanes[lane], e)
		} else {
			b.updateClient(&b.Lanes[lane], e)
		}
	}
	b.updateProgress()
}

func (b *builder) addMoment(e *record.Event) {
	b.Moments = append(b.Moments, Moment{At: e.At, Kind: e.Kind, Lane: b.lane(e.Node), Message: None, Index: e.Index, Level: Outline, Seq: e.Seq})
	if e.Seq != 0 {
		b.momentOf[e.Seq], b.lastSeq = b.now(), e.Seq
	}
	b.describe(&b.Moments[b.now()], e)

	switch e.Kind {
	case record.Step:
		b.beginStep(e)
	case record.Sent, record.Duplicated, record.Held, record.Delivered, record.Lost:
		b.addPacket(e)
	case record.Partition:
		b.Network.set(b.now(), b.partition(e))
	case record.Checked:
		b.addCheck(e.Check)
	case record.End:
		b.Digest = brief(e.Text)
	default:
	}
}

// opening stands for all that a scenario does before it names a move.
var opening = Step{Text: "the run begins"}

// beginStep gives a script's first line the boots that came before it.
func (b *builder) beginStep(e *record.Event) {
	if len(b.Steps) == 0 && e.Line == 0 && b.now() > 0 {
		b.Steps = []Step{opening}
	}
	step := Step{Text: fileio.PrintableLine(e.Text), Line: e.Line, Prose: fileio.PrintableText(e.Prose)}
	if e.Line > 0 {
		line := NewLine(step.Text, e.Line, b.steps[e.Line])
		line.First = b.now()
		b.addToDesign(line)
		if b.fold(line, step.Prose) {
			return
		}
		step.Lines, step.Kind = []Line{line}, line.Kind
	}
	if n := len(b.Steps); n > 0 {
		before := &b.Steps[n-1]
		before.Last, before.Until, step.First = b.now()-1, e.At, b.now()
		step.Continues = step.Prose == ""
		step.Prose = cmp.Or(step.Prose, before.Prose)
	}
	step.WhatIf = step.Prose == WhatIfProse
	b.Steps = append(b.Steps, step)
}

func (b *builder) finish() *Timeline {
	if b.Cut || len(b.Moments) == 0 {
		end := Moment{Kind: record.End, Lane: None, Message: None, Text: "the record is cut off here", Level: Outline}
		if len(b.Moments) > 0 {
			end.At = b.Moments[b.now()].At
		}
		b.Moments = append(b.Moments, end)
	}
	if len(b.Steps) == 0 {
		b.Steps = []Step{opening}
	}
	last := &b.Steps[len(b.Steps)-1]
	last.Last, last.Until = b.now(), b.Moments[b.now()].At
	b.findFirstMoments()
	b.gatherQuestions()
	b.levelPackets()
	if b.cause != nil {
		b.explain()
	} else if !b.Cut {
		b.Verdict = strings.ToUpper(string(record.Pass))
	}
	if slices.ContainsFunc(b.Goals, func(g Goal) bool { return !g.Met }) && (b.cause == nil || b.cause.Expected) {
		b.Verdict = "GOAL NOT MET"
	}
	b.Replay = cmp.Or(b.Replay, b.usualReplay())
	return new(b.Timeline)
}

// usualReplay is for a record that does not say where its code or its script is.
func (b *builder) usualReplay() string {
	name := fileio.ShellWord(b.Name)
	if b.Scripted() {
		return "raftlab trace run " + name
	}
	return fmt.Sprintf("raftlab replay PATH --test %s --seed %d", name, b.Seed)
}
