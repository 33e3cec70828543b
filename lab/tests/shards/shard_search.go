package shards

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
)

// searchShards is the search of a sharded store in which so many clients change the configuration.
// Only movers can be several.
func searchShards(changers int) func(*drive.Search) {
	const groups, clerks = 3, 6
	return func(search *drive.Search) {
		layout{groups, choice.Pick(search.Dice, 0, tinyRaftState, drive.MaxRaftState)}.play(func(store *shards) {
			s := &shardSearch{Search: search, shards: store, home: store.Servers, changes: newChanges(store, changers)}
			s.customers = drive.NewCustomers(search, store.Store, clerks, store.keys)
			owners := store.ServersOf
			store.ServersOf = func(key string) []*lab.Server { return running(owners(key)) }
			search.AfterChance = func(faults labrpc.Faults) {
				defer s.goHome()()
				store.keepPollsSlow(faults)
			}
			search.Servers = store.groups[0].servers
			search.Follow(s)
			search.Servers = s.home
		})(search.Run)
	}
}

// shardSearch is a search of a sharded store. A step's group 0 is the controller, and 1 to 3 hold the shards.
type shardSearch struct {
	*drive.Search
	shards    *shards
	customers *drive.Customers
	changes   *changes
	// home is the servers that a new client is given.
	home []*lab.Server
}

// goHome makes those the run's Servers, as the type shards expects, whichever group the steps are about.
func (s *shardSearch) goHome() (goBack func()) {
	turnedTo := s.Servers
	s.Servers = s.home
	return func() { s.Servers = turnedTo }
}

func (s *shardSearch) Take(step script.SearchStep) {
	switch role := drive.RoleOf(step); step.Verb {
	case script.Ask:
		s.changes.ask(role, step.How, step.Count)
	case script.Disturb:
		s.Disturb(s.changes.by(role).Client, step.How)
	case script.Replace:
		defer s.goHome()()
		s.changes.replace(role)
	default:
	}
	s.customers.Take(step)
}

func (s *shardSearch) Offer(dice *rand.Rand) {
	onlyChanges := s.customers.Diet == "changes"
	if !onlyChanges {
		s.customers.Offer(dice)
	}
	if choice.OneIn(dice, 8) || onlyChanges && choice.OneIn(dice, 2) {
		call, number := "toggle", 1+dice.IntN(len(s.shards.groups))
		if choice.OneIn(dice, 3) {
			call, number = "move", dice.IntN(len(s.shards.keys))
		}
		s.changes.ask(dice.IntN(2), call, number)
	}
}

func (s *shardSearch) Done() int { return s.customers.Done() + s.shards.config.Num }

func (s *shardSearch) Situation() string {
	var joined []bool
	for _, g := range s.shards.groups {
		joined = append(joined, s.shards.hasJoined(g))
	}
	return fmt.Sprint(joined, s.changes.busy() != nil, s.customers.Situation())
}

// Prove leaves only a majority of each group running. The others lose their leader.
func (s *shardSearch) Prove(group []*lab.Server) {
	down := s.Except(group...)
	for _, other := range s.rafts() {
		if !slices.Contains(other, group[0]) {
			down = append(down, oldestLeader(other))
		}
	}
	s.Step("only a majority of each group runs, and every shard must be served")
	s.shards.crash(down...)
	s.Forward()
	s.serveAll()
	s.shards.restart(down...)
}

// oldestLeader prefers one that has been deposed without knowing, since that is where a fault has struck.
func oldestLeader(group []*lab.Server) *lab.Server {
	leaders := slices.DeleteFunc(slices.Clone(group), func(x *lab.Server) bool { return !x.Leads() })
	if len(leaders) == 0 {
		return group[0]
	}
	return slices.MinFunc(leaders, func(a, b *lab.Server) int { return cmp.Compare(a.Term(), b.Term()) })
}

func (s *shardSearch) Finish() {
	s.serveAll()
	s.customers.Diet = ""
}

// rafts returns the groups, and the controller if that has a Raft.
func (s *shardSearch) rafts() (all [][]*lab.Server) {
	if s.shards.controller != nil {
		all = append(all, s.home)
	}
	for _, g := range s.shards.groups {
		all = append(all, g.servers)
	}
	return all
}

func running(group []*lab.Server) []*lab.Server {
	return slices.DeleteFunc(slices.Clone(group), func(x *lab.Server) bool { return !x.Up() })
}

// serveAll sees every change through, reads every shard, and then waits for the clerks. It does not begin with
// a write, or with a shard that has stayed put: a new entry would carry along whatever a leader has forgotten to commit.
func (s *shardSearch) serveAll() {
	defer s.goHome()()
	s.customers.Rest()
	for _, group := range s.rafts() {
		s.Elected(running(group)...)
	}
	s.changes.finish()
	reader := s.shards.NewClerk()
	for _, shard := range s.changes.recent {
		reader.Complete(s.shards.Read(s.shards.keys[shard]))
	}
	s.shards.Drain()
}
