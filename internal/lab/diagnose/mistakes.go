package diagnose

// Mistake says what the authors of some findings did, for the Kind of those: "did not save a vote before they replied".
// It is "" for a kind that tells only how a run ended, such as a crash.
func Mistake(kindName string) string {
	for k, mistake := range mistakes {
		if k.name == kindName {
			return mistake
		}
	}
	return ""
}

// mistakes are in the past tense, so that they suit one student as well as many.
var mistakes = map[*kind]string{
	termFalls:        "let a server's term fall",
	laterTermIgnored: "ignored a later term",
	keepsLeading:     "let a leader go on after it had seen a later term",
	oldTermAccepted:  "accepted a request of an earlier term",
	standsInOldTerm:  "began an election without a new term",
	votesTwice:       "let a server vote twice in one term",
	voteForgotten:    "cleared a vote within its term",
	electedByFew:     "let a candidate lead without a majority of votes",
	voteForOldLog:    "gave a vote to a candidate whose log is behind",
	voteRefused:      "refused a vote that was due",
	majorityIgnored:  "did not let a candidate with a majority lead",
	noElection:       "started no election when the leader had gone",
	electionsFail:    "had elections that nobody won",
	leaderReplaced:   "had followers replace a working leader",
	timerPutOff:      "reset the election timer for the wrong message",

	actsAsLeader:     "let a server act as leader when it was not",
	entryMisplaced:   "put an entry at the wrong index",
	entriesDropped:   "deleted entries that had no conflict",
	logMisstated:     "sent a request that misdescribes the sender's log",
	mismatchAccepted: "accepted entries after one that does not match",
	entriesNotStored: "acknowledged entries without appending them",
	entriesRefused:   "refused entries that match",
	notRepaired:      "did not repair a follower's log",
	notInstalled:     "did not install a leader's snapshot",
	startMisreports:  "returned the wrong index or term from Start",
	committedByFew:   "committed an entry that no majority holds",
	matchTooHigh:     "set matchIndex beyond what the follower holds",
	oldTermCommitted: "committed an entry of an earlier term by counting its copies",
	commitsTooFar:    "let a follower commit too far",
	notCommitted:     "did not commit an entry that a majority holds",
	notApplied:       "did not apply a committed entry",
	appliesWrongly:   "skipped, repeated or reordered entries on applyCh",
	goesBack:         "let commitIndex or lastApplied go back",
	wrongMembers:     "counted a majority of the wrong members",

	notSaved[termPart]: "did not save the term before a reply",
	notSaved[votePart]: "did not save a vote before a reply",
	notSaved[logPart]:  "did not save an entry before a reply",
	installNotSaved:    "did not save an installed snapshot before a reply",
	notRestored:        "lost saved state in a restart",
	snapshotNotSaved:   "saved a log that was cut, without its snapshot",
	notCompacted:       "let the log grow past its limit",

	runsTwice:      "ran a resent request twice",
	retryDiffers:   "changed a request when it was resent",
	neverRuns:      "answered a request that never took effect",
	leftOut:        "left part of the state out of a snapshot",
	answeredEarly:  "answered a request without its committed entry",
	wrongAnswer:    "gave a client a wrong answer",
	replicasDiffer: "let replicas with the same log come to differ",
	clerkGivesUp:   "had a clerk that never reached the leader",
	notAnswered:    "left a request unanswered",
	staleCopy:      "took in an old copy of a shard",
	twoOwners:      "let a group serve a shard that it did not own",
	tableNotSent:   "moved a shard without its clients' sessions",
	moveStalls:     "had a shard move that never finished",

	lockKept:    "did not release a lock",
	waitsInLock: "waited while holding a lock",
	tooMuchWork: "used more messages, bytes or time than a test allows",
}
