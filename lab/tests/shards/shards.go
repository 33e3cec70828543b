package shards

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	lin "github.com/raftlab/raftlab/linearizability"
)

// shards is a run on a sharded store. It hides who moves the shards: the groups,
// which follow a controller, or a mover. The run's Servers are the controller's,
// or the store that the mover keeps its configurations in.
type shards struct {
	*drive.Store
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
	servers []*lab.Server
}

func (g *group) names() []string { return lab.Names(g.servers...) }

// shardController returns what starts the servers that a sharded store's clerks are given.
func shardController(impl lab.Implementation) func(lab.Boot) lab.Node {
	switch {
	case impl.Sharded.Server == nil:
		return nil
	case impl.Versioned:
		return impl.Single.Server
	}
	return impl.Sharded.Controller
}

// layout is how a sharded run begins: with so many groups, of which the first has every shard.
type layout struct{ groups, maxRaftState int }

// play makes a scenario that begins with a value in each shard, and ends by checking all that its clients saw.
func (l layout) play(play func(*shards)) func(*drive.Run) {
	return func(r *drive.Run) {
		s := &shards{maxRaftState: l.maxRaftState, changing: func() bool { return false }}
		if r.Impl.Versioned {
			r.StartSingle(r.Impl.Single.Server)
		} else {
			s.controller = startController(r)
		}
		drive.OnStore(func(store *drive.Store) {
			s.Store = store
			s.begin(l.groups)
			play(s)
			s.restoreAll()
			s.awaitChange()
			s.Drain()
			s.checkDisks()
			s.Janitor = s.NewClerk() // which knows no old configuration
		})(r)
	}
}

func (s *shards) begin(groups int) {
	s.keys, s.fillers = s.keyInEachShard("key"), s.keyInEachShard("filler")
	s.ServersOf = func(key string) []*lab.Server { return s.owner(s.Impl.Sharded.ShardOf(key)).servers }
	s.FillerBeside = func(key string) string { return s.fillers[s.Impl.Sharded.ShardOf(key)] }
	for range groups {
		s.addGroup()
	}
	if s.Impl.Versioned {
		s.mover = s.newMover("admin")
		s.mover.initConfig()
	} else {
		s.toggle(s.groups[0])
	}
	judgePolls := s.watchPolls()
	s.writeAll(s.Janitor)
	judgePolls()
}

func (s *shards) keyInEachShard(word string) []string {
	const tries = 10_000
	keys := make([]string, s.Impl.Sharded.Shards)
	for n := 0; slices.Contains(keys, ""); n++ {
		key := fmt.Sprintf("%d-%s", n, word)
		shard := s.Impl.Sharded.ShardOf(key)
		if n == tries || shard < 0 || shard >= len(keys) {
			s.Fail(record.ShardOwnership.Broken(nil, "keys must be spread over all of the shards 0 to %d, and %s is put in shard %d", len(keys)-1, key, shard))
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
	if s.Impl.Versioned {
		g.gid = 1 + len(s.groups)
	}
	g.servers = s.AddShardGroup(g.gid, 3, s.maxRaftState)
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
	s.changing = func() bool { return !admin.open.Done }
	s.finishChange = func() {
		admin.wait()
		s.adopt(s.controller.audit())
	}
}

func (s *shards) adopt(config lab.ShardConfig) {
	s.config = config
	s.NoteConfig(config)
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
		s.writeAll(s.NewClerk())
	}
}

// anyToggle draws a group that can join or leave.
func (s *shards) anyToggle(dice *rand.Rand) *group {
	s.awaitChange()
	return choice.Pick(dice, slices.DeleteFunc(slices.Clone(s.groups), func(g *group) bool { return s.hasJoined(g) && len(s.config.Groups) == 1 })...)
}

func (s *shards) writeAll(c *drive.Clerk) {
	for _, key := range s.keys {
		if c.Complete(s.Write(key)); s.Impl.Versioned { // it may have ended in doubt
			c.Complete(s.Read(key))
		}
	}
}

func (s *shards) readAll(c *drive.Clerk) {
	for _, key := range s.keys {
		c.Complete(s.Read(key))
	}
}

// anyShard is a workload's choice of operation.
func (s *shards) anyShard(dice *rand.Rand, _ string) lin.Input {
	return choice.Pick(dice, s.Read, s.Read, s.Write, s.Write, s.Write)(choice.Pick(dice, s.keys...))
}

func (s *shards) groupServers() (all []*lab.Server) {
	for _, g := range s.groups {
		all = append(all, g.servers...)
	}
	return all
}

func (s *shards) crash(servers ...*lab.Server) {
	s.Play(fault.Crash{Names: lab.Names(slices.DeleteFunc(slices.Clone(servers), func(s *lab.Server) bool { return !s.Up() })...)})
}

func (s *shards) restart(servers ...*lab.Server) { s.Play(fault.Restart{Names: lab.Names(servers...)}) }

// needed is the servers of the groups that may hold a shard. A mover is done
// with a group once that has left; groups that move shards themselves never say so.
func (s *shards) needed() (servers []*lab.Server) {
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
func (s *shards) transfers() (each [][]drive.Filter) {
	all := s.groupServers()
	if s.mover != nil {
		return [][]drive.Filter{{drive.Requests, drive.FromClient(s.mover.Client), drive.To(all...)}}
	}
	for _, g := range s.groups {
		each = append(each, []drive.Filter{drive.Requests, drive.From(g.servers...), drive.To(drive.Without(all, g.servers...)...)})
	}
	return each
}

func (s *shards) checkDisks() {
	for _, server := range s.needed() {
		if size := len(server.Disk().Snapshot); size > 0 && s.maxRaftState == 0 {
			s.Fail(record.LogCompaction.Broken([]string{server.Name}, "%s has saved a snapshot of %d bytes, although maxraftstate is -1", server.Name, size))
		}
	}
}
