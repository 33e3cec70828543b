package gallery

import "github.com/raftlab/raftlab/lab/record"

var electionBugs = []Exhibit{
	{
		Name: "votes-twice", Breaks: rules(record.ElectionSafety),
		Story: `The handler never looks at votedFor. Two candidates of one term seldom reach the same voter
			in a quiet cluster, but when they do both get a majority, and both lead.`,
		edit: swap(electionGo, "free := n.votedFor == Nobody || n.votedFor == args.CandidateID", "free := true"),
	},
	{
		Name: "heartbeat-clears-vote", Breaks: rules(record.ElectionSafety),
		Story: `One "become follower" routine serves both for a new term and for a heartbeat, and it clears
			the vote. After the winner's first heartbeat the voter is free again, and a rival's late request
			makes a second leader of that term.`,
		edit: swap(electionGo, "n.trustUntil = ", "n.votedFor = Nobody\nn.trustUntil = "),
	},
	{
		Name: "old-votes-counted", Breaks: rules(record.ElectionSafety),
		Story: `The reply handler checks that the server is still a candidate, but not in which term. Votes
			that were slow to arrive then win it a later term, which someone else may already lead.`,
		edit: swap(electionGo, "n.role != Candidate || args.Term != n.currentTerm", "n.role != Candidate"),
	},
	{
		Name: "half-elects", Breaks: rules(record.MajorityVote, record.ElectionSafety),
		Story: `A majority is taken to be (n+1)/2. That is right for odd sizes, so it passes every test on three
			or five servers. Of four, two are then enough, and each side of an even split can elect.`,
		edit: swap(nodeGo, "count <= len(voters)/2", "count < (len(voters)+1)/2"),
	},
	{
		Name: "late-reply-lowers-term", Breaks: rules(record.TermsNeverFall),
		Story: `A reply's term is adopted when it differs, and not only when it is higher. A late reply takes
			the server back to a term that is over, where it may vote again.`,
		edit: swap(electionGo, "n.observeTerm(reply.Term)", "n.observeTerm(reply.Term)\nn.currentTerm = reply.Term"),
	},
	{
		Name: "heartbeat-ignored", Breaks: rules(record.StableLeader, record.Liveness),
		Story: `A follower does not put off its election when the leader is heard from. Every leader is deposed
			within one timeout. Commands still get through between elections, so it is easy to miss.`,
		edit: swap(electionGo, "n.resetElectionTimer()\n\tn.trustUntil", "n.trustUntil"),
	},
	{
		Name: "heartbeats-start-once", Breaks: rules(record.StableLeader),
		Story: `The heartbeat timer is started when a server first leads, and stopped for good when it steps
			down. Elected again, it is silent until a command comes, and is soon deposed.`,
		edit: both(
			swap(nodeGo, "unsaved    bool", "unsaved, hasLed bool"),
			swap(electionGo, "n.Heartbeat()", "if n.hasLed { n.heartbeatDue = Never } else { n.Heartbeat() }\nn.hasLed = true")),
	},
	{
		Name: "refusal-resets-timer", Breaks: rules(record.ElectionTimeout),
		Story: `Any RequestVote of the current term puts off the election, even one that is refused. Servers
			that cannot win then keep the one that can from standing.`,
		edit: swap(electionGo, "free := n.votedFor", "if args.Term == n.currentTerm { n.resetElectionTimer() }\nfree := n.votedFor"),
	},
	{
		Name: "old-leader-resets-timer", Breaks: rules(record.ElectionTimeout),
		Story: `The timer is reset before the sender's term is looked at. A deposed leader that never hears
			the refusals keeps a follower from standing for as long as it goes on sending.`,
		edit: swap(electionGo, "if term < n.currentTerm {", "n.resetElectionTimer()\nif term < n.currentTerm {"),
	},
	{
		Name: "unexported-field", Breaks: rules(record.Liveness),
		Story: `The field that carries the vote starts with a small letter, so gob never sends it and every
			vote arrives as a refusal. Terms rise for ever. The failure repeats labgob's warning.`,
		edit: rename("raft/internal/core/*.go", "VoteGranted", "voteGranted"),
	},
}
