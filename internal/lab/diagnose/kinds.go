package diagnose

import "slices"

// kind is a kind of mistake. It says what is wrong and why that matters, and never how to fix it.
type kind struct {
	name   string
	rule   string
	why    string
	lesson string // that shows it
}

const (
	oneVote    = "a server votes for at most one candidate in a term (§5.2)"
	whyOneVote = "Two majorities share a server, so if each server votes once, a term has only one leader."
	byMajority = "a leader commits an entry only once a majority holds it (figure 2)"
	whyCommit  = "Any later leader needs votes from a majority, so it meets a server that holds the entry."
	whyTerms   = "Terms are how a server learns that its leader, or its own lead, is out of date."
	whyMatches = "Two logs that agree on one entry must agree on all before it, or servers apply different commands."
	whySaved   = "Other servers count on what this one has promised, also after it has crashed."
	whyRepair  = "A follower that cannot catch up is no more use than one that has crashed."
	whyOnce    = "A client cannot tell a lost request from a lost reply, so it must resend, and only the server can prevent a second run."
	whyLocks   = "Every other goroutine that needs the lock stops too, and so the whole server does."
	whyApply   = "The service is the same on every server only if each is given the same commands in the same order."
	whyMoves   = "While a shard moves, two groups have its data, and only one copy can be the right one."
)

// The kinds of mistake in elections.
var (
	termFalls        = &kind{"term falls", "a server's term only ever rises (figure 2)", whyTerms, "election"}
	laterTermIgnored = &kind{"later term ignored", "a server that sees a later term, in a request or a reply, adopts that term and becomes a follower (figure 2)", whyTerms, "election"}
	keepsLeading     = &kind{"keeps leading", "a server that learns of a later term becomes a follower (figure 2)", whyTerms, "election"}
	oldTermAccepted  = &kind{"old term accepted", "a request of an earlier term is refused (figure 2)", whyTerms, "election"}
	standsInOldTerm  = &kind{"stands in an old term", "a candidate begins a new term (figure 2)", whyOneVote, "election"}
	votesTwice       = &kind{"votes twice", oneVote, whyOneVote, "vote-lost-in-restart"}
	voteForgotten    = &kind{"vote forgotten", oneVote, whyOneVote, "vote-lost-in-restart"}
	electedByFew     = &kind{"leads without a majority", "a candidate leads only with the votes of a majority, given in its own term (§5.2)", whyOneVote, "split-vote"}
	voteForOldLog    = &kind{"vote for a log that is behind", "a vote goes only to a log that is at least as up to date (§5.4.1)",
		"A leader never fetches entries, so it must already hold all that are committed.", "no-election-restriction"}
	voteRefused = &kind{"vote refused", "a server grants its vote if that is free and the candidate's log is at least as up to date (figure 2)",
		"Without a majority of votes there is no leader, and nothing can commit.", "election"}
	majorityIgnored = &kind{"majority ignored", "a candidate with the votes of a majority becomes leader (figure 2)", "Without a leader nothing can commit.", "election"}
	noElection      = &kind{"no election", "a follower that hears from no leader starts an election (figure 2)", "That is the only way in which a dead leader is replaced.", "election"}
	electionsFail   = &kind{"elections fail", "some candidate wins in the end, since timeouts are random (§5.2)", "Without a leader nothing can commit.", "split-vote"}
	leaderReplaced  = &kind{"leader does not last", "a leader's heartbeats keep its followers from starting elections (§5.2)", "Each election stops all work until it is over.", "heartbeats"}
	timerPutOff     = &kind{"timer put off", "only a heartbeat of the current leader, or a vote that is granted, resets the election timer (figure 2)",
		"Otherwise a server that cannot win may keep resetting the timer of the one that can.", "disruptive-return"}
)

// The kinds of mistake in the log.
var (
	actsAsLeader   = &kind{"acts as leader", "only the leader of a term adds or sends entries in that term (figure 2)", whyMatches, "log-repair"}
	entryMisplaced = &kind{"entry misplaced", "an entry has the same index in every log, before a snapshot and after it (§5.3, §7)", whyMatches, "log-repair"}
	entriesDropped = &kind{"entries dropped", "a server deletes entries only from the first that conflicts with the leader's (figures 2 and 13)",
		"The leader may already have counted those entries towards a majority.", "late-append-entries"}
	logMisstated     = &kind{"log misstated", "a request tells the truth about its sender's log (figure 2)", whyMatches, "log-repair"}
	mismatchAccepted = &kind{"mismatch accepted", "a follower refuses entries unless it holds the one before them (figure 2)", whyMatches, "log-repair"}
	entriesNotStored = &kind{"entries not stored", "a follower that answers yes has appended the entries (figure 2)", whyCommit, "log-repair"}
	entriesRefused   = &kind{"entries refused", "a follower refuses only an earlier term, or a previous entry that it lacks (figure 2)", whyRepair, "log-repair"}
	notRepaired      = &kind{"log not repaired", "a leader goes back until the logs match, and then sends all that follows (§5.3)", whyRepair, "log-repair"}
	notInstalled     = &kind{"snapshot not installed", "a follower that lacks a snapshot's last entry replaces its log with the snapshot (figure 13)", whyRepair, "catch-up-by-snapshot"}
	startMisreports  = &kind{"Start misreports", "Start returns the index and the term of the entry that it has appended", "The service waits at that index for its answer.", "deposed-leader-commits"}
	committedByFew   = &kind{"commits without a majority", byMajority, whyCommit, "figure-7"}
	matchTooHigh     = &kind{"match too high", "matchIndex is the highest entry that is known to be on that server, in this term (figure 2)", whyCommit, "figure-7"}
	oldTermCommitted = &kind{"old term committed", "a leader commits by counting copies only an entry of its own term (§5.4.2)",
		"An older entry can be on a majority and still be overwritten.", "figure-8-unguarded"}
	commitsTooFar = &kind{"commits too far", "a follower commits no further than its leader, nor past the last entry that the request has confirmed (figure 2)",
		"The entries after that point may be old ones, which are about to be replaced.", "figure-7"}
	notCommitted = &kind{"does not commit", "an entry of the leader's term is committed once a majority holds it, and then the followers are told (figure 2)",
		"Nothing is applied, and no client is answered, before it is committed.", "log-repair"}
	notApplied     = &kind{"does not apply", "a server applies each entry that it knows to be committed (figure 2)", whyApply, "log-repair"}
	appliesWrongly = &kind{"applies wrongly", "a server applies its committed entries in log order, once each (figure 2)", whyApply, "catch-up-by-snapshot"}
	goesBack       = &kind{"goes back", "commitIndex and lastApplied only ever rise, and an old snapshot is ignored (figures 2 and 13)", whyApply, "catch-up-by-snapshot"}
	wrongMembers   = &kind{"members miscounted", "a server goes by the latest configuration in its log, and a joint one needs both majorities (§6)",
		"Two configurations can have majorities that share no server, and then two leaders.", "joint-consensus"}
)

// The kinds of mistake with the disk.
var (
	notSaved = map[part]*kind{
		termPart: {"term not saved", "the term is on disk before a server answers (figure 2)", whySaved, "vote-survives-restart"},
		votePart: {"vote not saved", "a vote is on disk before the reply leaves (figure 2)", whySaved, "vote-lost-in-restart"},
		logPart:  {"entry not saved", "an entry is on disk before a server answers for it (figure 2)", whySaved, "wiped-disk"},
	}
	installNotSaved  = &kind{"installed snapshot not saved", "a snapshot from the leader is on disk before a server answers for it (figure 13)", whySaved, "wiped-disk"}
	notRestored      = &kind{"not restored", "a server restarts with the term, the vote and the log that it saved (figure 2)", whySaved, "vote-survives-restart"}
	snapshotNotSaved = &kind{"snapshot not saved", "a log that has been cut is saved together with its snapshot (§7)",
		"The snapshot is all that is left of the entries that were cut.", "snapshot-and-replay"}
	notCompacted = &kind{"log not cut", "the service takes a snapshot when the log is too long, and Raft then drops what that covers (§7)",
		"A log that only grows fills the disk, and makes each restart slower.", "catch-up-by-snapshot"}
)

func (k *kind) isAboutTheDisk() bool {
	return slices.Contains([]*kind{notSaved[termPart], notSaved[votePart], notSaved[logPart], installNotSaved, notRestored, snapshotNotSaved}, k)
}

// The kinds of mistake in a service.
var (
	runsTwice    = &kind{"runs twice", "a request that is resent takes effect once (§8)", whyOnce, "append-twice"}
	retryDiffers = &kind{"retry differs", "a retry is the same request, under the same number (§8)", whyOnce, "retry-under-new-number"}
	neverRuns    = &kind{"never runs", "a request that is answered has taken effect (§8)", "The client will never send it again.", "keyed-by-number"}
	leftOut      = &kind{"left out of the snapshot", "a snapshot holds the whole state machine, the sessions included (§7, §8)",
		"A server that starts from it never sees the entries before it.", "table-lost"}
	answeredEarly = &kind{"answered without an entry", "a request is answered from its own committed entry, and a read only by a server that knows that it still leads (§8)",
		"A server may have been replaced as leader without knowing it.", "stale-leader-read"}
	wrongAnswer = &kind{"wrong answer", "each answer is what one copy of the store would have given at some instant during the call (§8)",
		"Clients build on what they were told.", "saved-result"}
	replicasDiffer = &kind{"replicas differ", "replicas that have applied the same entries hold the same state (§2)",
		"Any of them may become leader, and answer from its own state.", "rebalance-in-map-order"}
	clerkGivesUp = &kind{"clerk does not get through", "a clerk keeps sending a request until a server has served it (§8)",
		"Any message may be lost, and in a cluster the clerk cannot know which server leads.", "append-lost-response"}
	notAnswered = &kind{"not answered", "a leader puts a request in its log, and answers when it has applied that entry (§8)",
		"The client can do nothing else until then.", "append-lost-response"}
	staleCopy    = &kind{"stale copy", "a shard is taken in once for each move, whole, and only after its old group has stopped serving it", whyMoves, "late-transfer-installed"}
	twoOwners    = &kind{"two owners", "a group serves a shard only while it has the shard's latest data, and decides that as it applies the request", whyMoves, "two-owners"}
	tableNotSent = &kind{"runs again after a move", "what a group knows of its clients' requests moves with the shard (§8)", whyOnce, "shard-move-without-table"}
	moveStalls   = &kind{"move does not finish", "each group takes the configurations one by one, and finishes the moves of each",
		"Nobody serves a shard while it is on its way.", "shard-move-retry"}
)

// The kinds that have no rule of the paper.
var (
	lockKept    = &kind{"lock not released", "a goroutine releases each lock that it takes", whyLocks, ""}
	waitsInLock = &kind{"waits with a lock", "a goroutine that holds a lock does not wait for one that needs it", whyLocks, ""}
	tooMuchWork = &kind{name: "too much work"}
	died        = &kind{name: "crash"}
	callWaits   = &kind{name: "call does not return"}
	contractGap = &kind{name: "contract broken"}
)
