package drive

import (
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/script"
)

// Situation has nothing to add to the state of the servers.
func (s *Search) Situation() string { return "" }

// abstractState sums up the cluster, so that a hunt can tell a new situation
// from one that it has seen. It has the order of the numbers, and not the numbers.
// Of the other groups it has less, or nearly every state would be new.
func (s *Search) abstractState(after script.Step) uint32 {
	state := fmt.Append(nil, script.KindOf(after), s.work.Situation(), len(s.HeldPackets()) > 0)
	for _, x := range s.cast {
		state = fmt.Append(state, x.Leads(), s.isAwake(x))
	}
	state = append(state, ranks(s.cast, (*lab.Server).Term)...)
	state = append(state, ranks(s.cast, (*lab.Server).Applied)...)
	state = append(state, ranks(s.cast, func(x *lab.Server) int { return len(x.Disk().State) })...)
	for _, group := range s.groups() {
		if group[0] != s.Servers[0] {
			state = fmt.Append(state, s.LeaderOf(group...) != nil)
		}
	}
	return crc32.ChecksumIEEE(state)
}

func (s *Search) isAwake(x *lab.Server) bool { return x.Up() && !s.Moves().Frozen(x.Name) }

// ranks counts, for each server, those that measure less.
func ranks(servers []*lab.Server, measure func(*lab.Server) int) []byte {
	measures := make([]int, len(servers))
	for i, x := range servers {
		measures[i] = measure(x)
	}
	sorted, places := slices.Sorted(slices.Values(measures)), make([]byte, len(servers))
	for i, m := range measures {
		places[i] = byte(slices.Index(sorted, m))
	}
	return places
}
