package raftapi

import "encoding/gob"

// Members is a configuration: who is in the cluster (§6). A server is named by
// its position in the peers that Make was given, and each list is in rising
// order. Every peer is a voter until the first change.
type Members struct {
	Voters []int
	// Outgoing is empty but in a joint configuration, where it holds the voters
	// of the one before. Each decision then needs a majority of both lists.
	Outgoing []int
	// Learners get the log, but count towards no majority and never stand.
	Learners []int
}

// So that a Members can be the command of an entry, on the network and on disk.
func init() { gob.RegisterName("raftapi.Members", Members{}) }

// Reconfigurable is a [Raft] whose membership can change.
type Reconfigurable interface {
	// ProposeMembers asks for a change to these voters and learners, and returns
	// at once. A leader that accepts returns the index of the entry that begins
	// the change, and its term. As with Start, that entry may never commit.
	// Each configuration that does commit is applied, as a [Members].
	ProposeMembers(voters, learners []int) (index, term int, err error)
}
