package play

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/internal/lesson/script"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

const maxStartingTerm = 1000

// startingLogs is what the "log" and "term" lines say.
type startingLogs struct {
	logs map[string][]int // the terms of each server's entries
	term int
	line int // the last of those lines
}

func (p *parser) declareLog() {
	start := &p.script.start
	founders := p.serverNames()[:p.script.servers-p.script.spares]
	left := slices.DeleteFunc(founders, func(name string) bool { return start.logs[name] != nil })
	if start.logs[p.Peek(0)] != nil {
		p.Failf("%s has a log already", p.Peek(0))
	}
	name := p.OneOf("node", left...)
	var terms []int
	for len(terms) == 0 || p.More() {
		terms = append(terms, int(p.Int("term of an entry", 1, maxStartingTerm)))
	}
	if !slices.IsSorted(terms) {
		p.Failf("Raft cannot reach this log: terms never fall along one (§5.3)")
	}
	if start.logs == nil {
		start.logs = map[string][]int{}
	}
	start.logs[name], start.line = terms, p.Number
}

func (p *parser) declareTerm() {
	p.script.start.term, p.script.start.line = int(p.Int("term", 1, maxStartingTerm)), p.Number
}

// settleLogs comes after the whole script, as any of the lines may decide.
func (p *parser) settleLogs() *script.Error {
	start := &p.script.start
	var logs []termLog
	highest := 0
	for _, name := range p.serverNames()[:p.script.servers-p.script.spares] {
		logs = append(logs, start.logs[name])
		highest = max(highest, termLog(start.logs[name]).lastTerm())
	}
	if start.term == 0 {
		start.term = highest
	}
	err := whyUnreachable(logs, start.term)
	if err == nil {
		return nil
	}
	message := fmt.Sprintf("Raft cannot reach these logs by term %d: %v", start.term, err)
	if later := max(highest, start.term) + len(logs); whyUnreachable(logs, later) == nil {
		message += `; a line "term N" starts the servers in a later one`
	}
	return &script.Error{Line: start.line, Message: message}
}

// disks returns what each server has saved before it first starts.
func (s startingLogs) disks(names []string) map[int]lab.Disk {
	if s.term == 0 {
		return nil
	}
	disks := map[int]lab.Disk{}
	for i, name := range names {
		state := raft.Stable{Term: raft.Term(s.term), VotedFor: raft.Nobody}
		for at, term := range s.logs[name] {
			state.Entries = append(state.Entries, raft.Entry{Term: raft.Term(term), Command: reference.Label(fmt.Sprintf("e%d.%d", at+1, term))})
		}
		persister := raftapi.MakePersister()
		if err := raft.NewStorage(persister).Save(state, 0); err != nil {
			panic(err) // a label can always be encoded
		}
		disks[i] = lab.Disk{State: persister.ReadRaftState()}
	}
	return disks
}
