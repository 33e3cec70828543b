package timeline

import (
	"reflect"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// Members is a configuration, as lanes. A server of the group that is in none of its lists is a spare.
type Members struct {
	Voters   []int `json:"voters,omitempty"`
	Outgoing []int `json:"outgoing,omitempty"` // in a joint configuration, the old voters
	Learners []int `json:"learners,omitempty"`
}

// foundGroups gives each server its first configuration. A student's servers do
// not show theirs, so they get none in a run that changes it.
func (b *builder) foundGroups(r *record.Record) {
	has := func(wanted func(record.Event) bool) bool { return slices.ContainsFunc(r.Events, wanted) }
	if has(func(e record.Event) bool { return e.Voters != nil }) && !has(func(e record.Event) bool { return e.Kind == record.RaftState }) {
		return
	}
	var spares []string
	for _, step := range b.steps {
		if cluster, is := step.(script.Cluster); is {
			spares = cluster.SpareNames()
		}
	}
	founders := map[string][]int{}
	for i, lane := range b.Lanes {
		if lane.Server && !slices.Contains(spares, lane.Name) {
			founders[lane.Group] = append(founders[lane.Group], i)
		}
	}
	for i := range b.Lanes {
		if lane := &b.Lanes[i]; lane.Server {
			lane.Members.set(None, Members{Voters: founders[lane.Group]})
		}
	}
}

func (b *builder) updateMembers(lane *Lane, e *record.Event) {
	members := lane.Members.At(None) // the first
	if e.Raft.Members != "" {
		voters, outgoing, learners := e.Raft.Configuration()
		members = Members{b.lanesOf(voters), b.lanesOf(outgoing), b.lanesOf(learners)}
	}
	if !reflect.DeepEqual(members, lane.Members.At(b.now())) {
		lane.Members.set(b.now(), members)
	}
}

func (b *builder) lanesOf(names []string) (lanes []int) {
	for _, name := range names {
		if lane := b.lane(name); lane != None {
			lanes = append(lanes, lane)
		}
	}
	return lanes
}
