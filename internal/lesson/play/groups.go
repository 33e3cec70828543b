package play

import (
	"context"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/shardkv"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/group"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// In a script with groups, the cluster is the controller of a sharded store.

func (pl *player) startGroups() {
	if pl.Script.Groups.Count == 0 {
		return
	}
	for gid := 1; gid <= pl.Script.Groups.Count; gid++ {
		servers := make([]*server, pl.Script.Groups.Size)
		for i := range servers {
			servers[i] = &server{gid: gid}
		}
		added := pl.AddGroup(lab.GroupConfig{
			Name: reference.GroupName(gid) + "-", Servers: len(servers), MaxRaftState: int(pl.Script.Option(script.MaxLogBytes).Number),
			Node: func(boot lab.Boot) lab.Node { return pl.startInGroup(servers[boot.Me], boot) },
		})
		for i, s := range servers {
			s.Server = added.Servers[i]
		}
		pl.servers = append(pl.servers, servers...)
	}
	cl := pl.NewClient(script.Admin)
	cl.OnCrash, cl.OnRestart = func() { pl.admin = nil }, func() { pl.admin = shardkv.MakeAdmin(cl.Ends) }
	pl.adminClient, pl.admin = cl, shardkv.MakeAdmin(cl.Ends)
}

func (pl *player) startController(s *server, boot lab.Boot) (node lab.Node) {
	s.controller, node = pl.design.StartController(boot)
	s.kv = keyless{s.controller}
	return node
}

// keyless shows a controller as a store that has sessions and no keys.
type keyless struct{ *shardkv.Controller }

func (k keyless) Inspect(look func(*machine.State)) {
	k.Controller.Inspect(func(state *controller.State) {
		sessions := map[kvapi.SessionID]*machine.Session{}
		for id, session := range state.Sessions {
			sessions[id] = &machine.Session{Highest: session.Highest}
		}
		look(&machine.State{Applied: state.Applied, Sessions: sessions})
	})
}

func (pl *player) startInGroup(s *server, boot lab.Boot) (node lab.Node) {
	of := lab.ShardBoot{GID: s.gid}
	for _, x := range pl.Servers {
		of.Controllers = append(of.Controllers, boot.Dial(x.Name))
	}
	s.sharded, node = pl.design.StartGroup(boot, of, !pl.Script.Has(script.Polls))
	s.kv = s.sharded
	return node
}

// inGroup returns the servers of a group, or with 0 those of the cluster.
func (pl *player) inGroup(gid int) []*server {
	return slices.DeleteFunc(slices.Clone(pl.servers), func(s *server) bool { return s.gid != gid })
}

// noteConfig records a configuration when the controller's leader first has it.
func (pl *player) noteConfig() {
	leader := pl.Leader()
	if pl.Script.Groups.Count == 0 || leader == nil {
		return
	}
	if latest := pl.server(leader.Name).latestConfig(); latest.Num > pl.config.Num {
		pl.config = latest
		pl.Emit(record.Event{Kind: record.Assigned, Assignment: new(reference.ShowConfig(latest))})
	}
}

func (pl *player) serveGroups(step script.Step) {
	switch step := step.(type) {
	case script.Join:
		groups := map[int][]string{}
		for _, name := range step.Groups {
			groups[pl.Script.GID(name)] = pl.Script.ServersOf(name)
		}
		pl.administer(func(ctx context.Context, admin *shardkv.Admin) error { return admin.Join(ctx, groups) })
	case script.Leave:
		var gids []int
		for _, name := range step.Groups {
			gids = append(gids, pl.Script.GID(name))
		}
		pl.administer(func(ctx context.Context, admin *shardkv.Admin) error { return admin.Leave(ctx, gids) })
	case script.MoveShard:
		pl.administer(func(ctx context.Context, admin *shardkv.Admin) error {
			return admin.Move(ctx, step.Shard, pl.Script.GID(step.To))
		})
	case script.Poll:
		pl.asLeaders(step.Groups, pl.poll)
	case script.HandOver:
		pl.asLeaders(step.Groups, pl.handOver)
	}
}

// administer has the admin ask for a change. Unlike a client, it retries by itself.
func (pl *player) administer(change func(context.Context, *shardkv.Admin) error) {
	pl.Require(pl.admin != nil, "%s is down", script.Admin)
	pl.Require(pl.Leader() != nil, `the controller has no leader yet: let a server time out first, as in "campaign n1"`)
	admin := pl.admin
	pl.adminClient.Go(func() { _ = change(pl.Context(), admin) }, func() {}) // it fails only when the run is over
	pl.Finish()
}

// asLeaders has each of some groups, or of their servers, act in turn.
func (pl *player) asLeaders(names []string, act func(*server)) {
	for _, name := range names {
		s := pl.server(pl.Awake(name).Name)
		pl.Require(s.Leads(), "%s does not lead", s.Name)
		act(s)
		pl.Finish()
	}
}

func (pl *player) poll(s *server) {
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
}

func (pl *player) handOver(s *server) {
	replica := s.sharded
	outbox := replica.Placement().Outbox
	pl.Require(len(outbox) > 0, "%s has no shard to hand over", s.Name)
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
}

// placement is zero outside a group.
func (s *server) placement() group.Placement {
	if s.sharded == nil {
		return group.Placement{}
	}
	return s.sharded.Placement()
}

// latestConfig is zero outside the controller.
func (s *server) latestConfig() (latest shardapi.Config) {
	if s.controller != nil {
		s.controller.Inspect(func(state *controller.State) { latest = state.Latest() })
	}
	return latest
}

// fingerprint returns a server's applied index, and text that is equal for equal states.
func (s *server) fingerprint() (applied int, text string) {
	if s.controller != nil {
		s.controller.Inspect(func(state *controller.State) { applied, text = state.Applied, fmt.Sprint(*state) })
		return applied, text
	}
	s.kv.Inspect(func(state *machine.State) { applied, text = state.Applied, reference.Fingerprint(state) })
	return applied, fmt.Sprint(text, s.placement())
}
