package gallery

import "github.com/raftlab/raftlab/lab/record"

const (
	changeGo  = "raft/internal/core/change.go"
	membersGo = "raft/internal/core/members.go"
)

var membershipBugs = []Exhibit{
	{
		Name: "learners-elect", Breaks: rules(record.MajorityVote, record.ElectionSafety),
		Story: `A candidate counts every vote that it is granted against the number of voters. With the votes of
			two learners, one voter of three can lead.`,
		edit: swap(nodeGo, "for _, voter := range voters {", "for _, voter := range setOf(append(without(voters, nil), n.members.Learners...)) {"),
	},
	{
		Name: "learners-commit", Breaks: rules(record.MajorityCommit, record.LeaderCompleteness, record.StateMachineSafety),
		Story: `The commit point is the median over all that are sent the log. A leader that reaches only learners
			commits entries which no other voter has.`,
		edit: swap(commitGo, "for _, voter := range voters {", "for _, voter := range setOf(slices.Concat(voters, n.members.Learners)) {"),
	},
	{
		Name: "promoted-while-behind", Breaks: rules(record.MembershipContract),
		Story: `Any learner may become a voter. If it is far behind, or down, the majority has grown and the servers
			that can form one have not.`,
		edit: swap(changeGo, "!isPeer || !n.isInTouch(peer) || f.matchIndex < max(n.membersIndex, n.log.lastIndex()-maxBatch)", "!isPeer || f == nil"),
	},
	{
		Name: "changes-overlap", Breaks: rules(record.MembershipContract),
		Story: `A leader takes a change while the last is uncommitted. Two steps of one voter are a step of two, and
			servers that have neither can form a majority of their own.`,
		edit: swap(changeGo, "case n.isChanging() || n.isTransferring():", "case n.members.isJoint():"),
	},
	{
		Name: "follower-takes-change", Breaks: rules(record.MembershipContract, record.ElectionSafety),
		Story: `ProposeMembers does not check that the server leads. A follower appends the configuration to its own log,
			under the leader's term, and says that the change has begun.`,
		edit: both(swap(changeGo, "case n.role != Leader:\n\t\treturn ErrNotLeader\n", ""),
			swap(changeGo, "\tmaps.DeleteFunc(", `if n.role != Leader {
					n.log.append(Entry{Term: n.currentTerm, Command: members})
					n.persist()
					return n.log.lastIndex()
				}
				maps.DeleteFunc(`),
			swap(changeGo, "slices.ContainsFunc(added,", "n.role == Leader && slices.ContainsFunc(added,")),
	},
	{
		Name: "change-before-commit", Breaks: losesEntries,
		Story: `A new leader takes a change before it has committed anything. A deposed leader holds another, and the
			majorities of the two do not overlap. The thesis itself had this bug.`,
		edit: swap(changeGo, "return committed == current", "return true"),
	},
	{
		Name: "direct-switch", Breaks: rules(record.MembershipContract, record.MajorityCommit, record.MajorityVote),
		Story: `Every change is one entry, however many voters it swaps. While it spreads, the old voters and the new
			can each elect a leader.`,
		edit: swap(changeGo, "return changed > 1", "return false"),
	},
	{
		Name: "joint-elects-by-new", Breaks: rules(record.MajorityVote, record.ElectionSafety),
		Story: `Commits need both majorities of a joint configuration, but the count of votes was never changed, and
			looks only at the new voters.`,
		edit: swap(nodeGo, "range n.members.electorates() {", "range n.members.electorates()[:1] {"),
	},
	{
		Name: "joint-commits-by-old", Breaks: rules(record.MajorityCommit, record.LeaderCompleteness, record.StateMachineSafety),
		Story: `The joint entry is committed by the old voters alone, on the reasoning that it takes effect only once
			it is committed. The leader then moves on to voters that may have none of the log.`,
		edit: swap(commitGo, "range n.members.electorates() {", "range n.members.electorates()[len(n.members.electorates())-1:] {"),
	},
	{
		Name: "joint-left-unfinished", Breaks: rules(record.Liveness),
		Story: `Only the leader that began a joint change goes on to finish it. If that one crashes, the cluster needs
			both majorities for ever, and refuses every later change.`,
		edit: swap(changeGo, "case n.members.isJoint():", "case n.members.isJoint() && n.log.termAt(n.membersIndex) != n.currentTerm:\ncase n.members.isJoint():"),
	},
	{
		Name: "removed-leader-counts", Breaks: rules(record.MajorityCommit, record.LeaderCompleteness, record.StateMachineSafety),
		Story: `The leader starts the count of copies at one, for itself, as it always has. While it is removing itself,
			that commits entries which only half of the new voters hold.`,
		edit: swap(commitGo, "slices.Sort(held)", "if !n.members.hasVoter(n.config.Me) { held = append(held, n.log.lastIndex()) }\nslices.Sort(held)"),
	},
	{
		Name: "removed-leader-stays", Breaks: rules(record.MembershipContract),
		Story: `A leader that has removed itself never steps down. All goes well until the machine is switched off.`,
		edit:  swap(changeGo, "n.resign()", ""),
	},
	{
		Name: "removed-never-stands", Breaks: rules(record.Liveness),
		Story: `A server that is not in its latest configuration never stands. If it alone has that entry, the others
			need its vote, and it refuses them for their shorter logs.`,
		edit: swap(membersGo, "return n.membersIndex > n.commitIndex &&", "return false &&"),
	},
	{
		Name: "removed-server-heard", Breaks: rules(record.StableLeader, record.Liveness),
		Story: `A vote request from a server that has been removed is handled like any other. It cannot win, but its
			term deposes the leader, each time that its timer runs out.`,
		edit: swap(electionGo, "if n.isDisruptive(args) {", "if false {"),
	},
	{
		Name: "overwritten-members-kept", Breaks: rules(record.MajorityVote, record.MajorityCommit),
		Story: `A server takes up a configuration when it appends one, and does not go back when that entry is
			overwritten. It then counts majorities of a cluster that never was.`,
		edit: swap(membersGo, "n.membersIndex > index || ", ""),
	},
	{
		Name: "members-not-restored", Breaks: rules(record.MajorityVote, record.MajorityCommit, record.Liveness),
		Story: `After a restart a server takes every peer for a voter, as on its first start, and does not look in its log.`,
		edit:  swap("raft/internal/core/persistence.go", "n.readMembers()", "n.useMembers(Members{}, 0)"),
	},
	{
		Name: "members-not-in-snapshot", Breaks: rules(record.MajorityVote, record.MajorityCommit, record.Liveness),
		Story: `A snapshot discards the entry that held the configuration, and keeps no copy. Whoever starts from it
			is back with the first voters.`,
		edit: swap(snapshotGo, "members, _ := n.membersAt(index)", "var members Members"),
	},
	{
		Name: "snapshot-has-latest-members", Breaks: rules(record.MajorityVote, record.MajorityCommit),
		Story: `A snapshot is given the configuration in use, and not the one as of its index. An uncommitted change
			so becomes part of the past, and survives its own overwriting.`,
		edit: swap(snapshotGo, "members, _ := n.membersAt(index)", "members := n.members"),
	},
	{
		Name: "installed-members-ignored", Breaks: rules(record.MajorityVote, record.MajorityCommit, record.Liveness),
		Story: `A follower installs a snapshot and keeps the configuration that it had. It can then be elected by
			servers that were removed long ago.`,
		edit: swap(snapshotGo, "n.readMembers()", ""),
	},
}
