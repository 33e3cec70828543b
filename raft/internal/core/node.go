// Package core is the Raft algorithm and nothing else: no goroutine, clock,
// lock, disk or network. A [Node] is given the time, messages and proposals,
// and says what to save, send and apply. After each input its driver must
//
//  1. call [Node.AssertInvariants],
//  2. save what [Node.TakeUnsaved] returns, and only then
//  3. let out the reply, the calls of [Node.TakeCalls] and the entries of
//     [Node.TakeCommitted].
//
// Each file is one idea of the paper, "In Search of an Understandable Consensus
// Algorithm" (extended version), whose sections the comments cite. "Thesis" is
// Ongaro's "Consensus: Bridging Theory and Practice".
//
//	election.go     §5.2, §5.4.1   who leads
//	replication.go  §5.3           how the leader makes other logs match its own
//	commit.go       §5.4.2         when an entry is safe to apply
//	persistence.go  figure 2       what must survive a crash
//	snapshot.go     §7             how the log is kept short
//	members.go      §6             who is in the cluster
//	change.go       §6, thesis §4  how that changes
//	transfer.go     thesis §3.10   handing over to another leader
//	prevote.go      thesis §9.6    asking before disrupting
//	quorum.go       thesis §6.2    noticing that nobody follows
//	read.go         thesis §6.4    reading without a log entry
//	lease.go        thesis §6.4.1  reading without a message
//	rules.go                       the decisions that a lesson may replace
//	invariants.go   figure 3       what is true after every input
package core

import (
	"math/rand/v2"
	"time"
)

type (
	// ID is a server's position among all that may ever be members, from 0.
	ID int
	// Term is Raft's logical clock. Each term has at most one leader.
	Term int
	// Index is a position in the log, from 1.
	Index int
)

// Nobody is the vote of a server that has not voted in its term.
const Nobody ID = -1

// Role is a server's state in figure 4.
type Role string

// The roles.
const (
	Follower     Role = "follower"
	PreCandidate Role = "pre-candidate"
	Candidate    Role = "candidate"
	Leader       Role = "leader"
)

// Config is fixed for the life of a node. Package raft documents the options.
type Config struct {
	Me       ID
	Founders int // the first configuration is the servers below this
	Seed     uint64
	Rules    Rules

	Heartbeat   time.Duration
	ElectionMin time.Duration
	ElectionMax time.Duration
	Lease       time.Duration

	ManualElections bool
	PreVote         bool
	CheckQuorum     bool
	NoOpOnElection  bool
}

// Node is one server. It is not safe for concurrent use.
type Node struct {
	config Config

	// Persistent state: call persist after changing any of it.
	currentTerm Term
	votedFor    ID
	log         log

	// Volatile state.
	role        Role
	commitIndex Index
	lastApplied Index

	// The latest configuration in the log.
	members      Members
	membersIndex Index
	peers        []ID // every member but this server

	// Volatile state of a candidate or pre-candidate.
	votes     map[ID]bool // the answers so far
	invitedTo Term        // the term for which a leader asked it to stand

	// Volatile state of a leader, made anew at each election.
	followers map[ID]*follower
	transfer  *transfer

	// Timers, on a clock that starts at 0 with the node.
	now          time.Duration
	electionDue  time.Duration
	heartbeatDue time.Duration
	trustUntil   time.Duration // until when the last leader heard from counts as alive
	random       *rand.Rand

	// What the driver has yet to take.
	unsaved    bool
	calls      []Call
	lastSerial Serial

	asserted summary // the state when the invariants were last asserted
}

// New returns a follower that starts from what it had saved.
func New(config Config, stable Stable) *Node {
	n := &Node{
		config: config,
		role:   Follower,
		random: rand.New(rand.NewPCG(config.Seed, uint64(config.Me))),
	}
	n.restore(stable)
	n.assumeLease()
	n.asserted = n.summarize()
	n.resetElectionTimer()
	return n
}

// Term returns the latest term that this server has seen.
func (n *Node) Term() Term { return n.currentTerm }

// Role returns what this server believes itself to be.
func (n *Node) Role() Role { return n.role }

// observeTerm is the first rule for every request and every reply: a later
// term makes this server a follower in that term, with its vote unspent (§5.1).
func (n *Node) observeTerm(term Term) {
	if term > n.currentTerm {
		n.currentTerm = term
		n.votedFor = Nobody
		n.persist()
		n.becomeFollower()
	}
}

func (n *Node) becomeFollower() {
	if n.role == Leader {
		n.resetElectionTimer() // it has not run since the election
	}
	n.role = Follower
	n.votes = nil
	n.followers = nil
	n.transfer = nil
}

// isMajority reports whether this server and the peers that agree are more
// than half of the voters. Any two such sets share a server, and every safety
// argument in Raft comes down to that.
func (n *Node) isMajority(agrees func(peer ID) bool) bool {
	for _, voters := range n.members.electorates() {
		count := 0
		for _, voter := range voters {
			if voter == n.config.Me || agrees(voter) {
				count++
			}
		}
		if count <= len(voters)/2 {
			return false
		}
	}
	return true
}
