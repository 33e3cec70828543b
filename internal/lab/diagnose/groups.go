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

// isAdmin is true of a client of a sharded store that makes no operation on its keys.
func (j *judge) isAdmin(name string) bool { return name != "" && !j.isMember(name) && !j.clerks[name] }

// turnTo has the rules speak of the group of the first of these names that is a server's.
func (j *judge) turnTo(names ...string) {
	if i := slices.IndexFunc(names, j.isMember); i >= 0 {
		j.raftGroup = j.groupOf(names[i])
	}
}
