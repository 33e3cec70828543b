package diagnose

import "slices"

// raftGroup is what the step rules remember of one Raft group. A server that
// stands alone is a group without Raft.
type raftGroup struct {
	members []string
	alone   bool
	elections
	logs
}

func newRaftGroup(members []string, alone bool) *raftGroup {
	return &raftGroup{members: members, alone: alone, elections: newElections(), logs: newLogs()}
}

func (g *raftGroup) majority() int { return len(g.members)/2 + 1 }

// groupOf returns nil for a client.
func (r *replay) groupOf(server string) *raftGroup {
	for _, g := range r.groups {
		if slices.Contains(g.members, server) {
			return g
		}
	}
	return nil
}

// indexOf returns a server's place among its own peers, or -1.
func (r *replay) indexOf(server string) int {
	if g := r.groupOf(server); g != nil {
		return slices.Index(g.members, server)
	}
	return -1
}

func (j *judge) isMember(name string) bool { return j.groupOf(name) != nil }

// turnTo has the rules speak of the group of the first of these names that is a server's.
func (j *judge) turnTo(names ...string) {
	if i := slices.IndexFunc(names, j.isMember); i >= 0 {
		j.raftGroup = j.groupOf(names[i])
	}
}

// servers returns those of the group with these names that are up, or else all that are.
func (j *judge) servers(names ...string) (group []*process) {
	named := slices.ContainsFunc(names, func(name string) bool { return slices.Contains(j.members, name) })
	for _, member := range j.members {
		if p := j.latest[member]; p != nil && p.crashed == nil && (!named || slices.Contains(names, member)) {
			group = append(group, p)
		}
	}
	return group
}

// leaderOf returns the server that says that it leads the highest term, or nil.
func leaderOf(group []*process) (head *process) {
	for _, p := range group {
		if p.saysItLeads && (head == nil || p.saysTerm > head.saysTerm) {
			head = p
		}
	}
	return head
}
