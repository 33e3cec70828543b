package drive

import (
	"maps"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/message"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// sharding is how a sharded store is steered. A group reaches the controller
// only while the script has it poll, and another group only in a hand-over.
type sharding struct {
	admin *lab.Client
	// One of these is made at the admin's first call.
	controller lab.ControllerClerk
	mover      lab.Mover
	config     lab.ShardConfig // the latest

	polling, handing []*lab.Server
	// polls has the times of each server's latest calls to the controller.
	polls map[*lab.Server][]time.Duration
}

// maxPolls is how often a server reaches the controller within one [Heartbeat]. In virtual time nothing else holds
// back a group that polls with no pause, and the controller's log would grow until the run had used up its time.
const maxPolls = 12

func (s *steering) startGroups() {
	if s.Script.Groups.Count == 0 {
		return
	}
	for i := range s.Script.Groups.Count {
		s.AddShardGroup(i+1, s.Script.Groups.Size, int(s.Script.Option(script.MaxLogBytes).Number))
	}
	s.admin, s.config.Shards = s.NewClient(script.Admin), make([]int, s.Impl.Sharded.Shards)
}

func (s *steering) isController(x *lab.Server) bool {
	return s.Script.Groups.Count > 0 && slices.Contains(s.Servers, x)
}

// steerBetweenGroups does not ask which of two groups calls, since one design pushes shards and another pulls them.
func (s *steering) steerBetweenGroups(sender, receiver *lab.Server) labrpc.Fate {
	isFree := s.Script.Has(script.Polls) || s.Script.HasOpening()
	mayCall := isFree || slices.Contains(s.handing, sender) || slices.Contains(s.handing, receiver)
	if s.isController(receiver) {
		mayCall = (isFree || slices.Contains(s.polling, sender)) && s.admitPoll(sender)
	}
	if mayCall {
		return labrpc.Pass
	}
	return labrpc.Drop
}

func (s *steering) admitPoll(sender *lab.Server) bool {
	s.polls[sender] = slices.DeleteFunc(s.polls[sender], func(at time.Duration) bool { return s.Now()-at >= Heartbeat })
	if len(s.polls[sender]) == maxPolls {
		return false
	}
	s.polls[sender] = append(s.polls[sender], s.Now())
	return true
}

// spareController keeps a fault on a client's messages to those with the groups.
// The reference's clerk does not ask the controller in a script, and others do.
func (s *steering) spareController(move lab.Move) lab.Move {
	m, ok := move.(fault.Intercept)
	if !ok || s.Script.Groups.Count == 0 {
		return move
	}
	groups := s.Script.ServerNames()[s.Script.Voters:]
	if m.Kind == message.Reply && m.From == nil {
		m.From = groups
	} else if m.Kind == message.Request && m.To == nil {
		m.To = groups
	}
	return m
}

func (s *steering) ownerOf(key string) string {
	shard := s.Impl.Sharded.ShardOf(key)
	s.Require(s.config.Shards[shard] != 0, `shard %d has no group yet: let one join first, as in "join g1"`, shard)
	return groupName(s.config.Shards[shard])
}

func (s *steering) serveGroups(step script.Step) {
	switch step := step.(type) {
	case script.Poll:
		s.let(&s.polling, step.Groups)
	case script.HandOver:
		s.let(&s.handing, step.Groups)
	case script.MoveShard:
		if own, differs := s.ownShards()[step.Shard]; differs {
			s.Note("in this store the keys of shard %d are in shard %d", step.Shard, own)
			step.Shard = own
		}
		if s.config.Shards[step.Shard] == s.Script.GID(step.To) {
			s.Note("%s has that shard already", step.To)
		}
		s.reconfigure(step)
	default:
		s.reconfigure(step)
	}
}

// ownShards gives this store's number for each shard that holds a key of the script's, where it is not the reference's.
func (s *steering) ownShards() map[int]int {
	own := map[int]int{}
	for _, step := range s.Script.Actions() {
		if call, ok := script.Unwrapped(step).(script.Call); ok {
			if scripts, stores := shardapi.ShardOf(call.Command.Key), s.Impl.Sharded.ShardOf(call.Command.Key); scripts != stores {
				own[scripts] = stores
			}
		}
	}
	return own
}

// let opens the network to one group after another, for long enough that the slowest will have used it.
func (s *steering) let(allowed *[]*lab.Server, groups []string) {
	defer func() { *allowed = nil }()
	for _, name := range groups {
		*allowed = s.GroupOf(s.Awake(name))
		s.Advance(Timeout)
		*allowed = nil
		s.Finish()
	}
}

// reconfigure has the admin make a change, and ask for the configuration that it led to.
func (s *steering) reconfigure(step script.Step) {
	s.Require(s.Impl.Versioned || s.Leader() != nil, `the controller has no leader yet: let a server time out first, as in "campaign n1"`)
	boot, change := s.admin.ClerkBoot(), s.askController
	if s.Impl.Versioned {
		change = s.askMover
		s.electInEachGroup()
	}
	var next lab.ShardConfig
	t := s.StartTask(s.admin, step.String(), func() { next = change(boot, step) }, nil)
	s.Require(s.Await(Patience, func() bool { return t.Done }), "%s has had no answer in %v", script.Admin, Patience)
	s.Require(len(next.Shards) == len(s.config.Shards), "the latest configuration has %d shards, and not %d", len(next.Shards), len(s.config.Shards))
	s.config = next
	s.NoteConfig(next)
	s.Finish()
}

// electInEachGroup is for a controller that calls the groups, and cannot answer until they have leaders.
func (s *steering) electInEachGroup() {
	for _, name := range s.Script.GroupNames() {
		group := s.named(s.Script.ServersOf(name))
		if s.Leader(group...) == nil && group[0].Up() {
			s.Campaign(group[:1])
		}
	}
}

func (s *steering) askController(boot lab.ClerkBoot, step script.Step) lab.ShardConfig {
	if s.controller == nil {
		s.controller = s.Impl.Sharded.ControllerClerk(boot)
	}
	switch step := step.(type) {
	case script.Join:
		s.controller.Join(s.Context(), s.serversByGID(step.Groups))
	case script.Leave:
		s.controller.Leave(s.Context(), slices.Sorted(maps.Keys(s.serversByGID(step.Groups))))
	case script.MoveShard:
		s.controller.Move(s.Context(), step.Shard, s.Script.GID(step.To))
	}
	return s.controller.Query(s.Context(), -1)
}

// askMover is for the courses whose controller is told the next configuration,
// and moves the shards before it returns. The groups then have nothing to poll or hand over.
func (s *steering) askMover(boot lab.ClerkBoot, step script.Step) lab.ShardConfig {
	next := lab.ShardConfig{Num: max(s.config.Num, 1) + 1, Shards: slices.Clone(s.config.Shards), Groups: map[int][]string{}}
	maps.Copy(next.Groups, s.config.Groups)
	switch step := step.(type) {
	case script.Join:
		maps.Copy(next.Groups, s.serversByGID(step.Groups))
		s.spread(next)
	case script.Leave:
		maps.DeleteFunc(next.Groups, func(gid int, _ []string) bool { return slices.Contains(step.Groups, groupName(gid)) })
		s.spread(next)
	case script.MoveShard:
		next.Shards[step.Shard] = s.Script.GID(step.To)
	}
	if s.mover == nil { // in those courses the first group begins with every shard
		s.mover = s.Impl.Sharded.Mover(boot)
		s.mover.InitConfig(lab.ShardConfig{Num: 1, Shards: slices.Repeat([]int{1}, len(next.Shards)), Groups: s.serversByGID([]string{groupName(1)})})
	}
	s.mover.Query()
	s.mover.ChangeConfigTo(next)
	return s.mover.Query()
}

// spread gives each group a stretch of the shards, in the order of the script's numbers.
func (s *steering) spread(config lab.ShardConfig) {
	gids := append(slices.Sorted(maps.Keys(config.Groups)), 0)
	for shard := range config.Shards {
		config.Shards[shard] = gids[shard*len(config.Groups)/len(config.Shards)]
	}
	own := s.ownShards()
	for _, shard := range slices.Sorted(maps.Keys(own)) {
		config.Shards[own[shard]] = gids[shard*len(config.Groups)/shardapi.NShards]
	}
}

func (s *steering) serversByGID(groups []string) map[int][]string {
	servers := map[int][]string{}
	for _, group := range groups {
		servers[s.Script.GID(group)] = s.Script.ServersOf(group)
	}
	return servers
}
