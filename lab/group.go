package lab

import (
	"strconv"

	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/lab/record"
)

// GroupConfig describes a Raft group. Its fields are as in [Config].
type GroupConfig struct {
	// Name begins its servers' names: "n" gives n1, n2 and so on.
	Name                        string
	Servers                     int
	Node                        func(Boot) Node
	SnapshotEvery, MaxRaftState int
}

// Group is the servers that share one log. Each group is held to Raft's rules by itself.
type Group struct {
	Servers []*Server

	config GroupConfig
	checks *check.Group

	configurations []Configuration
}

// AddGroup starts another group on the cluster's network. It panics if a name is taken.
func (c *Cluster) AddGroup(config GroupConfig) *Group {
	g := c.newGroup(config)
	c.bootGroup(g)
	return g
}

// AddServer starts a server that is in no group, and needs no GetState. It
// panics if the name is taken.
func (c *Cluster) AddServer(name string, node func(Boot) Node) *Server {
	alone := &Group{config: GroupConfig{Node: node}, checks: check.NewGroup([]string{name}, check.Options{})}
	s := c.newServer(name, alone)
	s.boot(record.Boot)
	return s
}

func (c *Cluster) newGroup(config GroupConfig) *Group {
	g := &Group{config: config}
	for i := range config.Servers {
		c.newServer(config.Name+strconv.Itoa(i+1), g)
	}
	options := check.Options{Reapply: c.config.Contract.Reapply}
	if config.SnapshotEvery > 0 {
		options.Reapply = c.config.Contract.ReapplyWithSnapshots
	}
	g.checks = check.NewGroup(Names(g.Servers...), options)
	c.groups = append(c.groups, g)
	return g
}

func (c *Cluster) newServer(name string, g *Group) *Server {
	if c.byName[name] != nil {
		panic("lab: there is already a server named " + name)
	}
	s := &Server{Name: name, Index: len(g.Servers), cluster: c, group: g}
	g.Servers, c.all, c.byName[name] = append(g.Servers, s), append(c.all, s), s
	return s
}

// bootGroup starts the servers at instants of their own, because many seed
// their election timeouts from the clock.
func (c *Cluster) bootGroup(g *Group) {
	if len(g.Servers) > 0 {
		c.Emit(record.Event{Kind: record.Group, Members: Names(g.Servers...)})
	}
	for _, s := range g.Servers {
		s.boot(record.Boot)
	}
}

// LastApplied returns the highest index that any of the group's servers has applied.
func (g *Group) LastApplied() int { return g.checks.LastApplied() }
