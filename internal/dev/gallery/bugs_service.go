package gallery

import "github.com/raftlab/raftlab/lab/record"

const rsmSubmitGo = "kvraft/rsm/submit.go"

// unbufferedResults has the apply loop wait until a handler takes its result.
var unbufferedResults = swap(rsmSubmitGo, "make(chan outcome[R], 1)", "make(chan outcome[R])")

// runsAgain makes a retry of the last request run as if it were new.
var runsAgain = swap(serialGo, "case q == h:", "case false:")

// sessionlessReads has the clerk send each Get as a query.
var sessionlessReads = swap("kvraft/clerk.go", " && ck.options.SessionlessReads", "")

// readsByIndex sends each Get down the ReadIndex path.
var readsByIndex = both(
	swap("kvraft/server.go", "Options{MaxRaftState: maxraftstate}", "Options{MaxRaftState: maxraftstate, Raft: raft.Options{ReadIndex: true}}"),
	sessionlessReads)

var storeBugs = []Exhibit{
	{
		Name: "no-dedup", Breaks: rules(record.Linearizability, record.SessionContract),
		Story: `The state machine runs every entry. When a reply is lost the clerk retries, both attempts are
			committed, and the value is appended twice.`,
		edit: runsAgain,
	},
	{
		Name: "dedup-in-handler", Breaks: rules(record.Linearizability, record.SessionContract),
		Story: `The handler looks in the table before it calls Start, and the apply loop does not. A retry that
			comes before the first attempt is applied gets past the check.`,
		edit: both(runsAgain, swap(submitGo, "kv.options.LeaderShortcut && ", "")),
	},
	{
		Name: "dedup-by-equality", Breaks: rules(record.Linearizability, record.SessionContract),
		Story: `A request counts as a duplicate only if its number equals the last. A copy of an older one,
			which arrives after its successor, runs again.`,
		edit: both(swap(serialGo, "case q < h:", "case false:"), swap(serialGo, "case q > h+1:", "case false:")),
	},
	{
		Name: "panics-on-old-request", Breaks: rules(record.Panic),
		Story: `The author reasons that a clerk never goes back, and asserts it. The network does go back, and
			one late request brings down every replica.`,
		edit: swap(serialGo, "case q < h:", "case q < h-1:\npanic(\"a request number went backwards\")\ncase q < h:"),
	},
	{
		Name: "reads-local-state", Breaks: rules(record.Linearizability, record.MajorityCommit, record.SessionContract),
		Story: `A server that believes it leads answers Get from its own state. One that has been deposed
			without knowing returns a value that has since been overwritten.`,
		edit: both(swap(rsmSubmitGo, "index, err := r.options.ReadPath(ctx, r.rf)", `index, err := 0, raft.ErrNotLeader
			if r.Leads() {
				err = nil
			}`), sessionlessReads),
	},
	{
		Name: "read-trusts-old-acks", Breaks: rules(record.Linearizability),
		Story: `A read waits until a majority has answered since the read began, but takes any answer that
			arrives, even to a heartbeat from long before. A leader that was frozen finds a pile of those.`,
		edit: both(readsByIndex,
			swap("raft/internal/core/read.go", "after: n.lastSerial", "after: Serial(n.now)"),
			swap("raft/internal/core/read.go", "n.followers[peer].answered > read.after", "Serial(n.followers[peer].heardAt) > read.after")),
	},
	{
		Name: "waiter-by-index", Breaks: rules(record.Linearizability, record.SessionContract),
		Story: `A handler waits for its index and takes whatever is applied there. If its leader was deposed
			that is someone else's entry, and the client is told of a write that never ran.`,
		edit: both(swap(rsmSubmitGo, "case w.term != term:", "case false && w.term != term:"),
			swap("kvraft/rsm/rsm.go", "500 * time.Millisecond", "time.Minute"),
			swap("kvraft/rsm/call.go", "attemptTimeout = time.Second", "attemptTimeout = time.Minute")),
	},
	{
		Name: "applier-waits-for-handler", Breaks: rules(record.Liveness, record.Deadlock),
		Story: `The apply loop sends each result on an unbuffered channel. When the handler has timed out
			nobody receives, and the server applies nothing ever again.`,
		edit: both(unbufferedResults, swap(rsmSubmitGo, "return other == w", "return false")),
	},
	{
		Name: "retry-as-new-request", Breaks: rules(record.Linearizability),
		Story: `After a timeout the clerk takes the request for lost, and sends it again under a new identity.
			The table cannot tell that the two are one.`,
		edit: both(
			swap("kvraft/transport.go", "rsm.Pause(ctx, roundPause)", `rsm.Pause(ctx, roundPause)
				if request.Seq > 0 {
					return kvapi.Reply{Code: kvapi.SessionExpired}, nil
				}`),
			swap("kvraft/clerk_course.go", " && command.Op == kvapi.Get", "")),
	},
	{
		Name: "refuses-everything", Breaks: rules(record.Liveness),
		Story: `No server ever admits to leading. No operation completes, and an empty history is
			linearizable, so a test that only asks the checker would pass it.`,
		edit: swap(rsmSubmitGo, "if !isLeader {", "if !isLeader || true {"),
	},
	{
		Name: "start-waits-for-heartbeat", Breaks: rules(record.Speed),
		Story: `Start appends the entry and leaves the sending to the next heartbeat. Raft's tests pass, and
			the service manages ten operations a second.`,
		edit: swap(replicationGo, "n.replicate(peer)", "_ = peer"),
	},
	{
		Name: "table-not-in-snapshot", Breaks: rules(record.Linearizability, record.SessionContract),
		Story: `The snapshot has the data and not each client's last number. After a restart, or an
			InstallSnapshot, a retry looks new and runs again.`,
		edit: both(swap(tableGo, "w.Int(s.Highest)", "w.Int(0)"), swap(serialGo, "case q > h+1:", "case q > h+1 && h > 0:")),
	},
}

var sessionBugs = []Exhibit{
	{
		Name: "result-recomputed", Breaks: rules(record.SessionContract, record.Linearizability),
		Story: `The table remembers that a request ran, but not what it returned. A retry of a withdrawal is
			answered with the balance as it is now.`,
		edit: swap(serialGo, "return s.Last.replay(request.Command)", `if request.Command.Amount > 0 && request.Command == s.Last.Command {
				return answer(kvapi.Result{Value: state.Data[request.Command.Key]})
			}
			return s.Last.replay(request.Command)`),
	},
	{
		Name: "refusal-not-saved", Breaks: rules(record.SessionContract, record.Linearizability),
		Story: `A withdrawal that was refused changed nothing, so its retry is let run again. After a top-up
			one request has then both failed and succeeded.`,
		edit: swap(serialGo, "case q == h:", `case q == h && s.Last.Result.Refusal == "":`),
	},
	{
		Name: "command-not-compared", Breaks: rules(record.SessionContract),
		Story: `A retry is known by its number alone. A confused client that sends another command under that
			number is told that it succeeded, with the first command's result.`,
		edit: swap(sessionsGo, "command != s.Command", "false"),
	},
	{
		Name: "allocator-not-in-snapshot", Breaks: rules(record.SessionContract, record.Linearizability),
		Story: `The next session id is left out of the snapshot. After a restart it is handed out again, and two
			clients share one row of the table.`,
		edit: swap(tableGo, "w.ID(state.LastID)", "w.ID(0)"),
	},
	{
		Name: "no-answer-means-not-run", Breaks: rules(record.SessionContract),
		Story: `When its time runs out, having heard nothing but "not leader" and silence, the clerk reports that
			the request did not run. It had, and only the reply was lost.`,
		edit: swap("kvraft/clerk.go", "kvapi.ErrOutcomeUnknown, err)", "kvapi.ErrNotSent, err)"),
	},
	{
		Name: "expiry-ignores-use", Breaks: rules(record.SessionContract),
		Story: `An Expire deletes the session even if a request was committed after the leader judged it idle.
			A client that is alive loses its results.`,
		edit: swap(sessionsGo, "session.LastUsed > request.IdleSince", "false"),
	},
	{
		Name: "expired-id-reused", Breaks: rules(record.SessionContract),
		Story: `The next id is one more than the highest that is live. Once that session ends its id is handed
			out again, and its late requests run under the new owner's numbers.`,
		edit: swap(sessionsGo, "state.LastID++", "state.LastID = 1\nfor id := range state.Sessions { state.LastID = max(state.LastID, id+1) }"),
	},
	{
		Name: "snapshot-merged-in", Breaks: rules(record.SessionContract),
		Story: `A snapshot is decoded into the live table, which adds rows and removes none. A replica that
			missed a session's end keeps the session, and runs requests that the others refuse.`,
		edit: swap(tableGo, "state := newState()", "state := m.state"),
	},
	{
		Name: "last-use-not-in-snapshot", Breaks: rules(record.SessionContract),
		Story: `The index of a session's latest use is left out of the snapshot. After a restart the session
			looks idle, and a stale Expire deletes it.`,
		edit: swap(tableGo, "w.Int(int64(s.LastUsed))", "w.Int(0)"),
	},
	{
		Name: "window-keeps-highest", Breaks: rules(record.SessionContract),
		Story: `A window session remembers only the highest number seen, as a serial one may. When 2 arrives
			before 1, request 1 is taken for done and never runs.`,
		edit: swap(windowGo, "result := state.Execute(request.Command)", "s.raiseWatermark(request.Seq - 1)\nresult := state.Execute(request.Command)"),
	},
	{
		Name: "watermark-falls", Breaks: rules(record.SessionContract),
		Story: `The watermark is set from each request, and not only raised. An old attempt lowers it below
			results that have been freed, and then runs a second time.`,
		edit: swap(windowGo, "acked > s.Watermark", "acked > 0"),
	},
}
