package gotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// maxTapped is how much of a run's end is recorded. A call is tapped four times.
const maxTapped = 200_000

// tapped is something that the course's network did, as overlay/tap.go.txt reports it, or a print.
type tapped struct {
	Did               string
	Call, End, Server string
	Method            string
	Body              *record.Value
	OK                bool
	// Creator started Goroutine. The goroutines that a server starts are of its family.
	Goroutine, Creator uint64
	family             string

	at   time.Duration
	text string
}

// Record repeats a run, and returns its messages, faults and prints.
func (s *Session) Record(ctx context.Context, run Run) (*record.Record, error) {
	if !s.tapped {
		return nil, errors.New("there are no messages to draw, because the tests do not use the course's labrpc, or it has been changed")
	}
	t := s.tests[slices.IndexFunc(s.tests, func(t test) bool { return t.pkg == run.Package && t.name == run.Test })]
	ended := &ending{recording: true}
	if err := s.start(ctx, job{t, run.Seed}, ended, s.arguments(t)...); err != nil {
		return nil, err
	}
	if again := s.judge(ended); again.Message != run.Message {
		return nil, fmt.Errorf("%s did not end the same way when it was repeated; does it read a file or the real time?", run.Test)
	}
	r := &record.Record{
		Header: record.Header{Name: run.Test, Seed: run.Seed, Go: s.tools.Version, Replay: s.replay(run)},
		Events: newNetwork(ended.tapped).events(),
	}
	if run.Status == Failed {
		failure := record.Rule{Name: run.Test}.Broken(nil, "%s", run.Message)
		for _, line := range run.places() {
			failure.Add("%s", strings.TrimSpace(line))
		}
		r.Events = append(r.Events, record.Event{At: ended.simulated, Kind: record.Checked, Check: failure})
	}
	r.Events = append(r.Events, record.Event{At: ended.simulated, Kind: record.End})
	for i := range r.Events {
		r.Events[i].Seq = i + 1
	}
	r.Annotate()
	r.Events = withRoles(r.Events)
	return r, nil
}

// withRoles adds what the messages say of their senders, since to call GetState would change
// the run. A server leads while it sends entries, until it answers in a later term.
func withRoles(events []record.Event) (all []record.Event) {
	roles := map[string]record.Event{}
	for _, e := range events {
		was := roles[e.Node]
		leads := slices.Contains([]record.MessageKind{record.Entries, record.Heartbeat, record.InstallSnapshot}, e.Message.Kind)
		answers := e.Message.Kind == record.Ack || e.Message.Kind == record.VoteReply
		if e.Kind == record.Crash {
			delete(roles, e.Node)
		} else if term := termIn(e.Message.Body); leads && term == was.Term && !was.Leader || (leads || answers) && term > was.Term {
			roles[e.Node] = record.Event{At: e.At, Kind: record.Role, Node: e.Node, Term: term, Leader: leads}
			all = append(all, roles[e.Node])
		}
		all = append(all, e)
	}
	return all
}

// termIn gives the field that the paper calls term, or -1.
func termIn(body *record.Value) int {
	term := -1
	for _, field := range cmp.Or(body, &record.Value{}).Items {
		if strings.EqualFold(field.Name, "term") {
			_, _ = fmt.Sscan(field.Text, &term) // one that is no number is no term
		}
	}
	return term
}

// groupsOf sorts servers into the Raft groups that their names tell.
func groupsOf(servers []string) (groups [][]string) {
	byName := map[string][]string{}
	for _, server := range servers {
		byName[record.GroupName(server)] = append(byName[record.GroupName(server)], server)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		groups = append(groups, byName[name])
	}
	return groups
}
