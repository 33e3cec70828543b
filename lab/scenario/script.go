package scenario

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// Line is a step of a script that raftlab has already parsed. Its words keep their quotes.
type Line struct {
	Number int    `json:"n"`
	Text   string `json:"t"`
}

// ScriptName is the name of the scenario that [Script] returns.
const ScriptName = "script"

// The rules that a script adds, as in a lesson.
var (
	Expectation    = lab.Rule{Name: "Expectation"}
	ImpossibleStep = lab.Rule{Name: "Impossible Step"}
	skippedStep    = lab.Rule{Name: "Skipped"}
)

// scripted plays a script on code that offers no hooks. It steers elections and
// clerks through the network, and judges only what can be seen from outside.
type scripted struct {
	*run
	line Line
	// store is nil in a script with no clients, which runs on a bare Raft.
	store       *store
	clients     map[string]*scriptedClerk
	clientNames []string
	proposals   map[string]*lab.Proposal
	// changes is those of the members that a leader has accepted, and isDisturbed says that a fault may have kept one from committing.
	changes     []acceptedChange
	isDisturbed bool

	timers bool
	// chosen is the server that the script has elected, and standing those that it lets ask for votes.
	chosen   *server
	standing []*server
}

type acceptedChange struct {
	members raftapi.Members
	index   int
}

// Script returns a scenario that plays a script on an implementation with this
// contract. If a line cannot be played on such code, the error begins with its number.
func Script(lines []Line, contract lab.Contract) (Scenario, error) {
	s := Scenario{Name: ScriptName, Stage: Persistence, About: "the script's expectations hold", Runs: 1, Beyond: true, scheduling: plain, readsMessages: true}
	clients := clientsOf(lines)
	if len(clients) > 0 {
		s.Stage = KV
	}
	for _, line := range lines {
		w := wordsOf(line)
		switch verb := w.next(); {
		case verb == "cluster":
			s.servers = []int{count(w.next())}
		case verb == "with" && w.Accept("max-log-bytes"):
			s.maxRaftState = count(w.next())
		}
	}
	for _, line := range lines {
		if why := unplayable(stepOf(line), clients, contract); why != "" {
			return s, fmt.Errorf("%d: %q cannot be played on someone's own code: %s", line.Number, line.Text, why)
		}
	}
	s.play = func(r *run) { playScript(r, lines, clients) }
	return s, nil
}

func clientsOf(lines []Line) (clients []string) {
	for _, line := range lines {
		if w := stepOf(line); w.Accept("client") || w.Accept("register") {
			clients = append(clients, w.next())
		}
	}
	return clients
}

// stepOf gives a line's words, after any "repeat N".
func stepOf(line Line) *words {
	w := wordsOf(line)
	if w.Accept("repeat") {
		w.next()
	}
	return w
}

// unplayable says why a line is, or gives "".
func unplayable(w *words, clients []string, contract lab.Contract) string {
	switch verb := w.next(); {
	case slices.Contains(clients, verb):
		return unplayableCommand(w.next(), w, contract)
	case verb == "with" && !slices.Contains([]string{"timers", "seed", "max-log-bytes"}, w.next()), verb == "flaw":
		return "it chooses a design of the reference's"
	case slices.Contains([]string{"cluster", "client", "register"}, verb) && w.Peek(1) != "" && w.Peek(1) != "at":
		return "the course's API has no " + w.Peek(1)
	case verb == "propose" && len(clients) > 0:
		return "under a service the lab cannot call Start; leave out this line, or the clients"
	case slices.Contains([]string{"wipe", "tear", "corrupt", "clock", "deliver", "resend"}, verb):
		return "it depends on the reference's disk, clock or numbering of messages"
	case scriptVerbs[verb] == nil && !slices.Contains(fault.Verbs(math.MaxInt), verb):
		return "it needs a hook that only the reference has"
	}
	return ""
}

var scriptVerbs = map[string]func(*scripted, *words){
	"version": func(*scripted, *words) {}, "cluster": func(*scripted, *words) {},
	"with":     func(s *scripted, w *words) { s.timers = s.timers || w.Accept("timers") },
	"elect":    (*scripted).elect,
	"campaign": (*scripted).campaign,
	"propose":  (*scripted).proposeNamed,
	"wait":     func(s *scripted, w *words) { s.Advance(w.Duration("", 0, 0)) },
	"snapshot": func(s *scripted, _ *words) { s.skip("the code takes snapshots when it sees fit") },
	"client":   (*scripted).declare,
	"register": (*scripted).declare,
	"retry":    (*scripted).retry,
	"expect":   (*scripted).expect,
}

func playScript(r *run, lines []Line, clients []string) {
	hasClients := len(clients) > 0
	s := &scripted{run: r, clientNames: clients, clients: map[string]*scriptedClerk{}, proposals: map[string]*lab.Proposal{}}
	if hasClients {
		s.store = newStore(r)
	}
	s.Moves().Steer(s.steer)
	defer s.Observe(s.noteLosses)()
	for _, s.line = range lines {
		s.Emit(record.Event{Kind: record.Step, Text: s.line.Text, Line: s.line.Number})
		times := 1
		if w := wordsOf(s.line); w.Accept("repeat") {
			times = count(w.next())
		}
		for range times {
			s.take(stepOf(s.line))
		}
	}
	if hasClients {
		s.store.judgeHistory()
	}
}

func (s *scripted) take(w *words) {
	verb := w.next()
	if play := scriptVerbs[verb]; play != nil {
		play(s, w)
	} else if c := s.clients[verb]; c != nil {
		s.command(c, w)
	} else {
		move := fault.Read(verb, w, s.names(), slices.Sorted(maps.Keys(s.clients)))
		if change, ok := move.(fault.ChangeMembers); ok {
			defer s.Observe(s.noteAccepted(change))()
		} else {
			s.isDisturbed = true
		}
		if err := s.Moves().Play(move); err != nil {
			s.fail(ImpossibleStep, "%v", err)
		}
		if _, onlyArms := move.(fault.Intercept); !onlyArms {
			s.settle()
		}
	}
}

func (s *scripted) noteAccepted(change fault.ChangeMembers) func(*record.Event) {
	indexes := func(names []string) (list []int) {
		for _, name := range names {
			list = append(list, s.Server(name).Index)
		}
		return list
	}
	return func(e *record.Event) {
		if e.Kind == record.Start {
			s.changes = append(s.changes, acceptedChange{raftapi.Members{Voters: indexes(change.Voters), Learners: indexes(change.Learners)}, e.Index})
		}
	}
}

// settle lets heartbeats go round until they change nothing more.
func (s *scripted) settle() {
	const mostHeartbeats = 5
	summary := func() (text string) {
		for _, x := range s.Servers {
			text += fmt.Sprint(x.Applied(), len(x.Disk().State), x.Leads())
		}
		return text
	}
	for range mostHeartbeats {
		before := summary()
		s.Advance(heartbeat)
		if s.keepInOffice(); summary() == before {
			break
		}
	}
}

func (s *scripted) proposeNamed(w *words) {
	var names []string
	for w.More() && w.Peek(0) != "at" {
		name, _ := w.Word("")
		names = append(names, name)
	}
	at := s.addressee(w)
	for _, name := range names {
		s.proposals[name] = s.propose(at, 1)
		s.Note("%s is the command %v", name, s.proposals[name])
	}
	s.settle()
}

// addressee reads "at NODE", or else gives the leader.
func (s *scripted) addressee(w *words) *server {
	if w.Accept("at") {
		return s.Server(w.next())
	}
	leader := s.Leader()
	if leader == nil {
		s.fail(ImpossibleStep, "no server leads")
	}
	return leader
}

func (s *scripted) fail(rule lab.Rule, format string, args ...any) {
	s.Fail(rule.Broken(nil, "line %d: %s", s.line.Number, fmt.Sprintf(format, args...)))
}

func (s *scripted) skip(why string) {
	check := skippedStep.Broken(nil, "line %d: %s", s.line.Number, why)
	check.Status = record.Warn
	s.Emit(record.Event{Kind: record.Checked, Check: check})
}
