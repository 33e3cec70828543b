package play

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/shardkv"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// In a script with groups, the cluster is the controller of a sharded store.

const (
	maxGroups    = 4
	maxGroupSize = 5
	// adminName is the client that asks the controller for each change.
	adminName = "admin"
)

var groupVerbs = map[string]func(*parser) action{
	"join": parseJoin, "leave": parseLeave, "move": parseShardMove, "poll": parsePoll, "hand-over": parseHandOver,
}

// declareGroups reads "N of M".
func (p *parser) declareGroups() {
	s := &p.script.setup
	if s.groups > 0 {
		p.Failf(`a script has one line of "groups"`)
	}
	s.groups = int(p.Int("number of groups", 1, maxGroups))
	p.OneOf("word", "of")
	s.groupSize = int(p.Int("number of servers in each", 1, maxGroupSize))
}

// refuseWithGroups is for what only a lone cluster has.
func (p *parser) refuseWithGroups(used bool, what string) {
	if used && p.script.groups > 0 {
		p.Failf("a script with groups cannot have %s", what)
	}
}

func (p *parser) checkSetupFitsGroups() {
	s := &p.script.setup
	p.refuseWithGroups(s.spares > 0, "spares")
	p.refuseWithGroups(s.start.line > 0, "starting logs")
	p.refuseWithGroups(s.lastSequence, "client-chosen ids")
	p.refuseWithGroups(s.businessKeys, "business keys")
	p.refuseWithGroups(s.transactions, "a store beside Raft's")
}

func (s setup) groupNames() (names []string) {
	for gid := 1; gid <= s.groups; gid++ {
		names = append(names, reference.GroupName(gid))
	}
	return names
}

func (s setup) serversOf(gid int) (names []string) {
	for i := range s.groupSize {
		names = append(names, reference.GroupName(gid)+"-"+strconv.Itoa(i+1))
	}
	return names
}

// gidOf returns 0 unless name is that of a group.
func (s setup) gidOf(name string) int { return slices.Index(s.groupNames(), name) + 1 }

// administrators are the clients that a script has without declaring them.
func (s setup) administrators() []string {
	if s.groups == 0 {
		return nil
	}
	return []string{adminName}
}

func (p *parser) group() int { return p.script.gidOf(p.OneOf("group", p.script.groupNames()...)) }

func (p *parser) groups() []int {
	gids := []int{p.group()}
	for p.More() {
		gids = append(gids, p.group())
	}
	return gids
}

// place reads a server, or a group, which stands for its leader.
func (p *parser) place() string {
	return p.OneOf("node", slices.Concat(p.serverNames(), p.script.groupNames())...)
}

func (pl *player) startGroups() {
	if pl.setup.groups == 0 {
		return
	}
	for gid := 1; gid <= pl.setup.groups; gid++ {
		servers := make([]*server, pl.setup.groupSize)
		for i := range servers {
			servers[i] = &server{gid: gid}
		}
		group := pl.AddGroup(lab.GroupConfig{
			Name: reference.GroupName(gid) + "-", Servers: len(servers), MaxRaftState: pl.setup.maxRaftState,
			Node: func(boot lab.Boot) lab.Node { return pl.startInGroup(servers[boot.Me], boot) },
		})
		for i, s := range servers {
			s.Server = group.Servers[i]
		}
		pl.servers = append(pl.servers, servers...)
	}
	cl := pl.NewClient(adminName)
	cl.OnCrash, cl.OnRestart = func() { pl.admin = nil }, func() { pl.admin = shardkv.MakeAdmin(cl.Ends) }
	pl.adminClient, pl.admin = cl, shardkv.MakeAdmin(cl.Ends)
}

func (pl *player) startInGroup(s *server, boot lab.Boot) (node lab.Node) {
	group := lab.ShardBoot{GID: s.gid}
	for _, controller := range pl.Servers {
		group.Controllers = append(group.Controllers, boot.Dial(controller.Name))
	}
	if s.sharded, node = pl.design.StartGroup(boot, group, !pl.setup.polls); s.sharded != nil {
		s.kv = s.sharded.KVServer
	}
	return node
}

// inGroup returns the servers of a group, or with 0 those of the cluster.
func (pl *player) inGroup(gid int) []*server {
	return slices.DeleteFunc(slices.Clone(pl.servers), func(s *server) bool { return s.gid != gid })
}

// leaderOf returns the one of those that leads the latest term, or nil.
func (pl *player) leaderOf(gid int) *lab.Server {
	var servers []*lab.Server
	for _, s := range pl.inGroup(gid) {
		servers = append(servers, s.Server)
	}
	return pl.Leader(servers...)
}

// noteConfig records a configuration when the controller's leader first has it.
func (pl *player) noteConfig() {
	leader := pl.Leader()
	if pl.setup.groups == 0 || leader == nil {
		return
	}
	var latest shardapi.Config
	pl.server(leader.Name).kv.Inspect(func(state *machine.State) { latest = shardkv.Controller{}.Latest(state) })
	if latest.Num > pl.config.Num {
		pl.config = latest
		pl.Emit(record.Event{Kind: record.Assigned, Assignment: new(reference.ShowConfig(latest))})
	}
}

func parseJoin(p *parser) action {
	groups := map[int][]string{}
	for _, gid := range p.groups() {
		groups[gid] = p.script.serversOf(gid)
	}
	return administer(func(ctx context.Context, admin *shardkv.Admin) error { return admin.Join(ctx, groups) })
}

func parseLeave(p *parser) action {
	gids := p.groups()
	return administer(func(ctx context.Context, admin *shardkv.Admin) error { return admin.Leave(ctx, gids) })
}

// parseShardMove reads "shard N to GROUP".
func parseShardMove(p *parser) action {
	p.OneOf("word", "shard")
	shard := int(p.Int("shard", 0, shardapi.NShards-1))
	p.OneOf("word", "to")
	gid := p.group()
	return administer(func(ctx context.Context, admin *shardkv.Admin) error { return admin.Move(ctx, shard, gid) })
}

// administer has the admin ask for a change. Unlike a client, it retries by itself.
func administer(change func(context.Context, *shardkv.Admin) error) action {
	return func(pl *player) {
		pl.require(pl.admin != nil, "%s is down", adminName)
		pl.require(pl.Leader() != nil, "the controller has no leader: elect one first")
		admin := pl.admin
		pl.adminClient.Go(func() { _ = change(pl.Context(), admin) }, func() {}) // it fails only when the run is over
		pl.settle()
	}
}

// asLeader reads groups or their servers, and has each act in turn.
func (p *parser) asLeader(act func(*player, *server)) action {
	choices := slices.Concat(p.script.groupNames(), p.serverNames()[p.script.servers:])
	names := []string{p.OneOf("group", choices...)}
	for p.More() {
		names = append(names, p.OneOf("group", choices...))
	}
	return func(pl *player) {
		for _, name := range names {
			s := pl.running(pl.addressee(name))
			pl.require(s.Leads(), "%s does not lead", s.Name)
			act(pl, s)
			pl.settle()
		}
	}
}

func parsePoll(p *parser) action {
	return p.asLeader(func(pl *player, s *server) {
		replica, advanced := s.sharded, false
		at := replica.Placement()
		if !at.Settled() {
			pl.note(s.Name, "stays at config %d, as it awaits a shard", at.Config.Num)
			return
		}
		s.Go(func() { advanced = replica.Advance() }, func() {
			if !advanced {
				pl.note(s.Name, "gets no further than config %d", at.Config.Num)
			}
		})
	})
}

func parseHandOver(p *parser) action {
	return p.asLeader(func(pl *player, s *server) {
		replica := s.sharded
		outbox := replica.Placement().Outbox
		pl.require(len(outbox) > 0, "%s has no shard to hand over", s.Name)
		for _, out := range outbox {
			to := reference.GroupName(out.To)
			pl.note(s.Name, "sends shard %d to %s, for config %d", out.Shard, to, out.Num)
			var answer kvapi.Code
			s.Go(func() { answer = replica.Send(out) }, func() {
				if answer == kvapi.NotSoFar {
					pl.note(s.Name, "keeps shard %d, as %s is not at config %d yet", out.Shard, to, out.Num)
				} else if answer != kvapi.OK {
					pl.note(s.Name, "keeps shard %d, as it hears nothing from %s", out.Shard, to)
				}
			})
			pl.quiet()
		}
	})
}

// probeConfig reads "config 2: serves 0-4, sends 8", as the narration writes it.
func probeConfig(p *parser) probe {
	if p.script.groups == 0 {
		p.Failf(`"config" needs a line like "groups 2 of 3"`)
	}
	return probe{"the configuration", "config " + strings.ToLower(p.Rest("configuration")), func(pl *player, s seen) string {
		if s.server.gid == 0 {
			return reference.ShowConfig(shardkv.Controller{}.Latest(s.State)).String()
		}
		return pl.design.ShowPlacement(s.placement).String()
	}}
}

// placement is zero outside a group.
func (s *server) placement() shardkv.Placement {
	if s.sharded == nil {
		return shardkv.Placement{}
	}
	return s.sharded.Placement()
}

// fingerprint returns a server's applied index, and text that is equal for equal states.
func (s *server) fingerprint() (applied int, text string) {
	s.kv.Inspect(func(state *machine.State) { applied, text = state.Applied, reference.Fingerprint(state) })
	return applied, fmt.Sprint(text, s.placement())
}
