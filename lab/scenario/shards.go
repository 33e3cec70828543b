package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/lab/record"
	lin "github.com/raftlab/raftlab/linearizability"
)

// shards is a run on a sharded store. It hides who moves the shards: the groups,
// which follow a controller, or a mover. The run's Servers are the controller's,
// or the store that the mover keeps its configurations in.
type shards struct {
	*store
	groups       []*group
	maxRaftState int
	// keys has a key of each shard, and fillers another.
	keys, fillers []string
	// config is the latest configuration that is known.
	config    lab.ShardConfig
	slowPolls bool

	// One of these two is set.
	controller *controller
	mover      *mover
	// finishChange waits for the change that is under way, if any, and changing says whether that would take time.
	finishChange func()
	changing     func() bool
}

type group struct {
	gid     int
	servers []*server
}

func (g *group) names() []string { return lab.Names(g.servers...) }

// shardController returns what starts the servers that a sharded store's clerks are given.
func shardController(r *run) func(lab.Boot) lab.Node {
	switch {
	case r.impl.Sharded.Server == nil:
		return nil
	case r.impl.Versioned:
		return r.impl.Single.Server
	}
	return r.impl.Sharded.Controller
}

// layout is how a sharded run begins: with so many groups, of which the first has every shard.
type layout struct{ groups, maxRaftState int }

// play makes a scenario that begins with a value in each shard, and ends by checking all that its clients saw.
func (l layout) play(play func(*shards)) func(*run) {
	return func(r *run) {
		s := &shards{maxRaftState: l.maxRaftState, changing: func() bool { return false }}
		if r.impl.Versioned {
			r.startSingle(r.impl.Single.Server)
		} else {
			s.controller = r.startController()
		}
		r.impl.Clerk, r.impl.Sessions = r.impl.Sharded.Clerk, false
		onStore(func(store *store) {
			s.store = store
			s.begin(l.groups)
			play(s)
			s.restoreAll()
			s.awaitChange()
			s.drain()
			s.checkDisks()
			s.janitor = s.newClerk() // which knows no old configuration
		})(r)
	}
}

func (s *shards) begin(groups int) {
	s.keys, s.fillers = s.keyInEachShard("key"), s.keyInEachShard("filler")
	s.serversOf = func(key string) []*server { return s.owner(s.impl.Sharded.ShardOf(key)).servers }
	s.fillerBeside = func(key string) string { return s.fillers[s.impl.Sharded.ShardOf(key)] }
	for range groups {
		s.addGroup()
	}
	if s.impl.Versioned {
		s.mover = s.newMover("admin")
		s.mover.initConfig()
	} else {
		s.toggle(s.groups[0])
	}
	judgePolls := s.watchPolls()
	s.writeAll(s.janitor)
	judgePolls()
}

func (s *shards) keyInEachShard(word string) []string {
	const tries = 10_000
	keys := make([]string, s.impl.Sharded.Shards)
	for n := 0; slices.Contains(keys, ""); n++ {
		key := fmt.Sprintf("%d-%s", n, word)
		shard := s.impl.Sharded.ShardOf(key)
		if n == tries || shard < 0 || shard >= len(keys) {
			s.Fail(ownership.Broken(nil, "keys must be spread over all of the shards 0 to %d, and %s is put in shard %d", len(keys)-1, key, shard))
		}
		if keys[shard] == "" {
			keys[shard] = key
		}
	}
	return keys
}

// addGroup numbers groups as the course does.
func (s *shards) addGroup() *group {
	g := &group{gid: 100 + len(s.groups)}
	if s.impl.Versioned {
		g.gid = 1 + len(s.groups)
	}
	controllers := s.names()
	g.servers = s.AddGroup(lab.GroupConfig{Name: fmt.Sprintf("g%d-", g.gid), Servers: 3, MaxRaftState: s.maxRaftState, Node: func(boot lab.Boot) lab.Node {
		with := lab.ShardBoot{GID: g.gid}
		for _, name := range controllers {
			with.Controllers = append(with.Controllers, boot.Dial(name))
		}
		return s.impl.Sharded.Server(boot, with)
	}}).Servers
	s.groups = append(s.groups, g)
	return g
}

func (s *shards) owner(shard int) *group {
	return s.groups[slices.IndexFunc(s.groups, func(g *group) bool { return g.gid == s.config.Shards[shard] })]
}

func (s *shards) hasJoined(g *group) bool { return s.config.Groups[g.gid] != nil }

// toggling returns the Join of a group that is out, or the Leave of one that is in.
func toggling(g *group, config lab.ShardConfig) change {
	if config.Groups[g.gid] != nil {
		return leaving(g.gid)
	}
	return change{join: map[int][]string{g.gid: g.names()}}
}

// startToggle has a group join or leave, and does not wait. The last one stays.
func (s *shards) startToggle(g *group) {
	s.awaitChange()
	if s.hasJoined(g) && len(s.config.Groups) == 1 {
		return
	}
	if s.mover != nil {
		s.startByMover(g)
		return
	}
	admin := s.controller.auditor.start(toggling(g, s.config), nil)
	s.changing = func() bool { return !admin.open.done }
	s.finishChange = func() {
		admin.wait()
		s.adopt(s.controller.audit())
	}
}

func (s *shards) adopt(config lab.ShardConfig) {
	s.config = config
	assignment := record.Assignment{Config: config.Num, Owners: make([]string, len(config.Shards))}
	for shard, gid := range config.Shards {
		if gid != 0 {
			assignment.Owners[shard] = fmt.Sprint("g", gid)
		}
	}
	s.Emit(record.Event{Kind: record.Assigned, Assignment: &assignment})
}

// awaitChange waits until the next configuration has been made. A mover has
// then moved the shards too, whereas groups may not have begun.
func (s *shards) awaitChange() {
	if finish := s.finishChange; finish != nil {
		s.finishChange = nil
		finish()
	}
}

func (s *shards) toggle(groups ...*group) {
	for _, g := range groups {
		s.startToggle(g)
		s.awaitChange()
	}
}

// shift is toggle, and then a write to each shard at its new group: a new clerk knows no old configuration.
func (s *shards) shift(groups ...*group) {
	for _, g := range groups {
		s.toggle(g)
		s.writeAll(s.newClerk())
	}
}

// anyToggle draws a group that can join or leave.
func (s *shards) anyToggle(dice *rand.Rand) *group {
	s.awaitChange()
	return choice.Pick(dice, slices.DeleteFunc(slices.Clone(s.groups), func(g *group) bool { return s.hasJoined(g) && len(s.config.Groups) == 1 })...)
}

func (s *shards) writeAll(c *clerk) {
	for _, key := range s.keys {
		if c.complete(s.write(key)); s.impl.Versioned { // it may have ended in doubt
			c.complete(s.read(key))
		}
	}
}

func (s *shards) readAll(c *clerk) {
	for _, key := range s.keys {
		c.complete(s.read(key))
	}
}

// anyShard is a workload's choice of operation.
func (s *shards) anyShard(dice *rand.Rand, _ string) lin.Input {
	return choice.Pick(dice, s.read, s.read, s.write, s.write, s.write)(choice.Pick(dice, s.keys...))
}

func (s *shards) groupServers() (all []*server) {
	for _, g := range s.groups {
		all = append(all, g.servers...)
	}
	return all
}

func (s *shards) crash(servers ...*server) {
	s.play(fault.Crash{Names: lab.Names(slices.DeleteFunc(slices.Clone(servers), func(s *server) bool { return !s.Up() })...)})
}

func (s *shards) restart(servers ...*server) { s.play(fault.Restart{Names: lab.Names(servers...)}) }

// needed is the servers of the groups that may hold a shard. A mover is done
// with a group once that has left; groups that move shards themselves never say so.
func (s *shards) needed() (servers []*server) {
	for _, g := range s.groups {
		if s.mover == nil || s.hasJoined(g) || s.finishChange != nil {
			servers = append(servers, g.servers...)
		}
	}
	return servers
}

// restoreAll ends every cut, sets every held packet free, and restarts whoever is needed.
func (s *shards) restoreAll() {
	s.Moves().Restore(lab.Names(append(s.needed(), s.Servers...)...))
}

// transfers returns the filters for the calls that move shards.
func (s *shards) transfers() (each [][]filter) {
	all := s.groupServers()
	if s.mover != nil {
		return [][]filter{{requests, fromClient(s.mover.Client), to(all...)}}
	}
	for _, g := range s.groups {
		each = append(each, []filter{requests, from(g.servers...), to(without(all, g.servers...)...)})
	}
	return each
}

func (s *shards) checkDisks() {
	for _, server := range s.needed() {
		if size := len(server.Disk().Snapshot); size > 0 && s.maxRaftState == 0 {
			s.Fail(compaction.Broken([]string{server.Name}, "%s has saved a snapshot of %d bytes, although maxraftstate is -1", server.Name, size))
		}
	}
}
