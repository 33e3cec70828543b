package lab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// ShowMembers gives "voters n3 n4 n5, outgoing n1 n2 n3, learners n6".
func ShowMembers(members raftapi.Members) string {
	var parts []string
	for i, servers := range [][]int{members.Voters, members.Outgoing, members.Learners} {
		part := []string{"voters", "outgoing", "learners"}[i]
		for _, server := range slices.Sorted(slices.Values(servers)) {
			part += fmt.Sprintf(" n%d", server+1)
		}
		if len(servers) > 0 {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", ")
}

// Configuration is one that has been applied, at Index.
type Configuration struct {
	raftapi.Members
	Index int
}

// Configurations returns those that the first group has applied, in log order.
func (c *Cluster) Configurations() []Configuration { return c.groups[0].configurations }

// Reconfigured is [Reporter.Applied] for an entry that holds a configuration.
func (r Reporter) Reconfigured(index int, members raftapi.Members) {
	r.in.tell(func() { r.in.recordApply(index, members) })
}

func (g *Group) noteConfiguration(index int, members raftapi.Members) {
	if n := len(g.configurations); n == 0 || index > g.configurations[n-1].Index {
		g.configurations = append(g.configurations, Configuration{members, index})
	}
}

// ProposeMembers asks for a change of membership, as [Server.Propose] does for
// a command. Whether it is committed, [Cluster.Configurations] tells.
func (s *Server) ProposeMembers(voters, learners []*Server) *Proposal {
	members := raftapi.Members{Voters: indexes(voters), Learners: indexes(learners)}
	p, in := &Proposal{Server: s, text: "a change to " + ShowMembers(members)}, s.running
	if in == nil || in.node.ProposeMembers == nil {
		p.Returned = true
		return p
	}
	var index, term int
	var err error
	s.Go(func() {
		index, term, err = in.node.ProposeMembers(members.Voters, members.Learners)
		in.active.Store(true)
	}, func() {
		if p.Returned, p.Refusal = true, err; err != nil {
			in.emit(record.Event{Kind: record.Note, Text: fmt.Sprintf("refuses %v (%v)", p, err), Voters: Names(voters...)})
			return
		}
		p.Accepted, p.Index, p.Term = true, index, term
		in.emit(record.Event{Kind: record.Start, Index: index, Term: term, Text: p.text, Voters: Names(voters...)})
	})
	return p
}

func indexes(servers []*Server) (list []int) {
	for _, s := range servers {
		list = append(list, s.Index)
	}
	slices.Sort(list)
	return list
}

func (s serverTarget) CanChangeMembers() bool { return s.running.node.ProposeMembers != nil }
func (s serverTarget) CanTransfer() bool      { return s.running.node.TransferLeadership != nil }

func (s serverTarget) ChangeMembers(voters, learners []string) {
	named := func(names []string) []*Server {
		return slices.DeleteFunc(slices.Clone(s.group.Servers), func(peer *Server) bool { return !slices.Contains(names, peer.Name) })
	}
	s.ProposeMembers(named(voters), named(learners))
	s.cluster.Settle()
}

func (s serverTarget) Transfer(to string) {
	in, successor := s.running, s.cluster.Server(to).Index
	var err error
	s.Go(func() { err = in.node.TransferLeadership(successor) }, func() {
		text := "begins to hand over to " + to
		if err != nil {
			text = fmt.Sprintf("refuses to hand over to %s (%v)", to, err)
		}
		in.emit(record.Event{Kind: record.Note, Text: text})
	})
	s.cluster.Settle()
}

func (s serverTarget) Members() (voters, learners []string) {
	n := len(s.group.configurations)
	if n == 0 {
		return nil, nil
	}
	latest := s.group.configurations[n-1]
	for _, peer := range s.group.Servers {
		if slices.Contains(latest.Voters, peer.Index) {
			voters = append(voters, peer.Name)
		} else if slices.Contains(latest.Learners, peer.Index) {
			learners = append(learners, peer.Name)
		}
	}
	return voters, learners
}
