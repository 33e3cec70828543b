package play

import (
	"cmp"
	"fmt"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// startingLogs is what the "log" and "term" lines say.
type startingLogs struct {
	logs map[string][]int // the terms of each server's entries
	term int
}

// readStartingLogs refuses logs that Raft cannot reach, at the last of those lines.
func readStartingLogs(s *script.Script) (start startingLogs, _ *script.Error) {
	start.logs = map[string][]int{}
	var last script.Line
	for _, line := range s.Lines {
		switch step := line.Step.(type) {
		case script.Log:
			start.logs[step.Server], last = step.Terms, line
		case script.Term:
			start.term, last = int(step), line
		}
	}
	var logs []termLog
	highest := 0
	for _, name := range s.ServerNames()[:s.Voters] {
		logs = append(logs, start.logs[name])
		highest = max(highest, termLog(start.logs[name]).lastTerm())
	}
	start.term = cmp.Or(start.term, highest)
	err := whyUnreachable(logs, start.term)
	if err == nil {
		return start, nil
	}
	message := fmt.Sprintf("Raft cannot reach these logs by term %d: %v", start.term, err)
	if later := max(highest, start.term) + len(logs); whyUnreachable(logs, later) == nil {
		message += `; a line "term N" starts the servers in a later one`
	}
	return start, last.Errorf("%s", message)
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
