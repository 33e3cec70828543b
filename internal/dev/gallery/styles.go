package gallery

import (
	"embed"
	"io/fs"
	"slices"
)

// testdata has a second Raft, in testdata/student, and the files that its other styles add.
//
//go:embed testdata
var testdata embed.FS

// The student's files that styles edit. Its raft.go has the reference's name.
const (
	studentLog         = "raft/log.go"
	studentElection    = "raft/election.go"
	studentReplication = "raft/replication.go"
	studentRun         = "raft/run.go"
	anyRaftFile        = "raft/*.go"
)

// styles are correct variations that owe nothing to the reference's Raft. Its key/value service runs above them.
func styles() []Exhibit {
	list := []Exhibit{
		{
			Name: "student", Story: `A mutex, a flat struct, a ticker, a goroutine for each RPC, and a condition for the applier.
				Slot 0 of the log is a placeholder with the snapshot's term, and a field has the snapshot's index.`,
		},
		{Name: "student-event-loop", Story: "One goroutine owns the state, and is fed through a channel. There is no lock.", edit: eventLoop()},
		{
			Name: "student-replicators", Story: `Each peer has a goroutine that sends it entries, and a struct for its progress.
				Entries hold their indexes, and only the placeholder's tells where the log begins.`,
			edit: both(replicators, indexInEntries, indexInPlaceholder),
		},
		{
			Name: "student-blank-placeholder", Story: "The placeholder has term 0 for ever, and the snapshot's term is in a field. Roles are strings.",
			edit: both(termInField, swap(raftGo, "follower = iota\n\tcandidate\n\tleader", `follower, candidate, leader = "F", "C", "L"`),
				swap(raftGo, "state       int", "state string")),
		},
		{Name: "student-log-type", Story: "The log is a type of its own, behind a pointer. It has pointers to entries, and no placeholder.", edit: logType()},
		{
			Name: "student-from-zero", Story: "The first entry has index 0, and only the service counts from 1. Entries hold their indexes, and there is no placeholder.",
			edit: both(noPlaceholder, indexInEntries, fromZero),
		},
	}
	for i := range list {
		list[i].isStudents = true
	}
	return list
}

// StyleBugs returns each style with a bug in it.
func StyleBugs() []Exhibit {
	bugs := styles()
	for i, style := range bugs {
		bugs[i], _ = style.WithBug()
	}
	return bugs
}

// studentsRaft goes before the edit of each style.
func studentsRaft() (edit []hunk) {
	files, _ := fs.ReadDir(testdata, "testdata/student") // it is embedded
	for _, file := range files {
		edit = both(edit, copyOf("student/"+file.Name(), "raft/"+file.Name()))
	}
	const rsmGo = "kvraft/rsm/rsm.go"
	return both(edit,
		swap(rsmGo, "rf.Status().Snapshot\n\tif snapshot.Index > 0", "storage.ReadSnapshot()\n\tif len(snapshot) > 0"),
		swap(rsmGo, "snapshot.Data", "snapshot"), swap(rsmGo, ", applied: int(snapshot.Index)", ""))
}

func copyOf(source, file string) []hunk {
	text, _ := testdata.ReadFile("testdata/" + source) // without it the exhibit does not build
	return add(file, string(text))
}

func eventLoop() []hunk {
	edit := both(
		rename(anyRaftFile, "\trf.mu.Lock()\n\tdefer rf.mu.Unlock()\n", ""),
		swap(raftGo, "mu        sync.Mutex\n\tcommitted *sync.Cond\n\tdead      bool", "events chan func()\n\tdone chan struct{}\n\tstop func()"),
		swap(raftGo, "\t\"sync\"\n", ""),
		swap(studentReplication, "\t\trf.committed.Signal()\n", ""),
		swap(studentElection, "rf.onVoteReply(args, &reply)", "rf.do(func() { rf.onVoteReply(args, &reply) })"),
		swap(studentReplication, "rf.onAppendReply(peer, term, prev, last, &reply)", "rf.do(func() { rf.onAppendReply(peer, term, prev, last, &reply) })"))
	for _, method := range []string{"GetState", "Start", "Snapshot", "RequestVote", "AppendEntries", "InstallSnapshot"} {
		edit = both(edit, swap(anyRaftFile, "*Raft) "+method+"(", "*Raft) on"+method+"("))
	}
	return both(edit, copyOf("event_loop.go", studentRun))
}

var replicators = both(
	swap(raftGo, "nextIndex   []int\n\tmatchIndex  []int", "followers []*progress"),
	swap(studentElection, "\trf.nextIndex, rf.matchIndex = make([]int, len(rf.peers)), make([]int, len(rf.peers))\n", ""),
	rename(anyRaftFile, "rf.nextIndex[peer]", "rf.followers[peer].next"),
	rename(anyRaftFile, "rf.matchIndex[peer]", "rf.followers[peer].match"),
	swap(raftGo, "rf.broadcast()\n\treturn", "rf.wakeReplicators()\n\treturn"),
	swap(studentRun, "go rf.ticker()", "rf.startReplicators()\n\tgo rf.ticker()"),
	swap(studentRun, "rf.dead = true", "rf.dead = true\n\trf.wakeReplicators()"),
	copyOf("replicators.go", "raft/replicators.go"))

// The forms of a log.
var (
	indexInEntries = both(
		swap(studentLog, "Term    int", "Index   int\n\tTerm    int"),
		swap(raftGo, "LogEntry{Term:", "LogEntry{Index: index, Term:"))
	indexInPlaceholder = both(
		swap(studentLog, "{{Term: term}}", "{{Index: index, Term: term}}"),
		swap(studentLog, "return rf.lastIncludedIndex", "return rf.log[0].Index"),
		swap(studentLog, "\trf.lastIncludedIndex = index\n", ""),
		swap(raftGo, "\tlastIncludedIndex int\n", ""), swap(raftGo, ", &rf.lastIncludedIndex", ""))
	termInField = both(
		swap(raftGo, "lastIncludedIndex int", "lastIncludedIndex int\n\tlastIncludedTerm  int"),
		swap(raftGo, "&rf.lastIncludedIndex", "&rf.lastIncludedIndex, &rf.lastIncludedTerm"),
		swap(studentLog, "{{Term: term}}", "{{}}"),
		swap(studentLog, "rf.lastIncludedIndex = index", "rf.lastIncludedIndex, rf.lastIncludedTerm = index, term"),
		swap(studentLog, "termAt(index int) int {", "termAt(index int) int {\n\tif index == rf.lastIncludedIndex {\n\t\treturn rf.lastIncludedTerm\n\t}"))
	noPlaceholder = both(termInField,
		rename(anyRaftFile, "LogEntry{{}}", "LogEntry{}"),
		swap(studentLog, "index - rf.snapshotIndex()", "index - rf.snapshotIndex() - 1"))
	fromZero = both(
		swap(raftGo, "votedFor: -1", "votedFor: -1, lastIncludedIndex: -1"),
		swap(studentElection, "rf.lastIndex()+1, 0", "rf.lastIndex()+1, -1"),
		swap(raftGo, "return index, ", "return index + 1, "),
		swap(raftGo, "if index > rf.snapshotIndex()", "if index--; index > rf.snapshotIndex()"),
		rename(raftGo, "Index: index}", "Index: index + 1}"))
)

func logType() []hunk {
	edit := both(noPlaceholder,
		swap(raftGo, "[]LogEntry\n\tlastIncludedIndex int\n\tlastIncludedTerm  int", "*raftLog"),
		swap(raftGo, "[]LogEntry{}", "new(raftLog)"),
		swap(raftGo, "&rf.log, &rf.lastIncludedIndex, &rf.lastIncludedTerm", "&rf.log.entries, &rf.log.offset, &rf.log.offsetTerm"),
		swap(raftGo, "LogEntry{Term:", "&LogEntry{Term:"),
		swap(studentLog, "entry LogEntry", "entry *LogEntry"), rename(anyRaftFile, "[]LogEntry", "[]*LogEntry"),
		swap(studentLog, "type LogEntry", "type raftLog struct {\n\tentries []*LogEntry\n\toffset, offsetTerm int\n}\n\ntype LogEntry"))
	for pair := range slices.Chunk([]string{"rf *Raft", "l *raftLog", "rf.log", "l.entries", "lastIncludedIndex", "offset", "lastIncludedTerm", "offsetTerm", "rf.", "l."}, 2) {
		edit = both(edit, rename(studentLog, pair[0], pair[1]))
	}
	for _, method := range []string{"snapshotIndex(", "lastIndex(", "termAt(", "commandAt(", "holds(", "after(", "put(", "compact("} {
		edit = both(edit, rename(anyRaftFile, "rf."+method, "rf.log."+method))
	}
	return edit
}
