package play

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/shardkv"
)

const (
	// maxCampaigns is enough for a server to learn the latest term and pass it.
	maxCampaigns = 3
	// trustTime is how long a server stands by a silent leader, where it does.
	trustTime = 400 * time.Millisecond
)

type server struct {
	*lab.Server
	kv *kvraft.KVServer // of its latest start
	// In a group of a sharded store, kv is part of sharded.
	gid     int
	sharded *shardkv.KVServer
}

func (s *server) position() position {
	status := s.kv.Raft().Status()
	lastTerm := status.Snapshot.Term
	if n := len(status.Entries); n > 0 {
		lastTerm = status.Entries[n-1].Term
	}
	return position{
		role: status.Role, gid: s.gid, term: int(status.Term), commit: status.Commit,
		lastIndex: int(status.Snapshot.Index) + len(status.Entries), lastTerm: int(lastTerm),
	}
}

// server returns nil for the name of a client.
func (pl *player) server(name string) *server {
	for _, s := range pl.servers {
		if s.Name == name {
			return s
		}
	}
	return nil
}

func (pl *player) up() []*server {
	return slices.DeleteFunc(slices.Clone(pl.servers), func(s *server) bool { return !s.Up() })
}

// running returns the named server, which must be able to act.
func (pl *player) running(name string) *server {
	s := pl.server(name)
	pl.require(s.Up(), "%s is down", name)
	pl.require(!pl.Moves().Frozen(name), "%s is frozen", name)
	return s
}

// addressee returns the server that name stands for. A group's name stands for
// its leader of the latest term, and "" for the cluster's.
func (pl *player) addressee(name string) string {
	gid := pl.setup.gidOf(name)
	if name != "" && gid == 0 {
		return name
	}
	leader, why := pl.leaderOf(gid), `no server leads: elect one first, or choose a server with "at n1"`
	if gid != 0 {
		why = "no server of " + name + " leads: elect one first"
	}
	pl.require(leader != nil, "%s", why)
	return leader.Name
}

func parseCampaign(p *parser) action {
	names := p.list(p.server)
	return func(pl *player) {
		for _, name := range names {
			s := pl.running(name)
			pl.require(!s.Leads(), "%s leads already, so it has no election timer", name)
			if s.kv.Raft().Campaign(); s.position().role == "follower" {
				pl.note(name, "does not stand: %s", s.whyItMayNotStand())
			}
			pl.Touch(s.Server)
		}
		pl.settle()
	}
}

func parseElect(p *parser) action {
	name := p.server()
	return func(pl *player) {
		s := pl.running(name)
		for try := 0; try < maxCampaigns && pl.leaderOf(s.gid) != s.Server; try++ {
			if try > 0 && (pl.standsByLeader() || len(pl.Configurations()) > 0) {
				pl.wait(trustTime)
			}
			s.kv.Raft().Campaign()
			pl.Touch(s.Server)
			pl.settle()
		}
		if pl.leaderOf(s.gid) != s.Server {
			pl.fail(impossibleStep, pl.whyNotElected(s))
		}
	}
}

// standsByLeader reports whether a server that has a live leader refuses every candidate.
func (pl *player) standsByLeader() bool {
	return pl.setup.options.Raft.PreVote || pl.setup.options.Raft.Lease > 0
}

func (s *server) voters() []int {
	members := s.kv.Raft().Status().Members
	return slices.Concat(members.Voters, members.Outgoing)
}

func (s *server) whyItMayNotStand() string {
	if slices.Contains(s.voters(), s.Index) {
		return "a leader's lease may still rest on it"
	}
	return "it is not a voter"
}

func (pl *player) whyNotElected(s *server) string {
	if s.Leads() {
		return fmt.Sprintf("%s still believes that it leads term %d, and nothing from a later term reaches it", s.Name, s.Term())
	}
	if !slices.Contains(s.voters(), s.Index) {
		return s.Name + " is not a voter"
	}
	mine := s.position()
	var reasons []string
	for _, peer := range pl.inGroup(s.gid) {
		link := labrpc.Link{From: s.Name, To: peer.Name}
		cut := slices.ContainsFunc(pl.Net.Cuts(), func(cut labrpc.Link) bool { return cut.Matches(link) || cut.Matches(link.Reverse()) })
		var theirs position
		if peer.Up() {
			theirs = peer.position()
		}
		switch {
		case peer == s, !slices.Contains(s.voters(), peer.Index):
		case !peer.Up():
			reasons = append(reasons, peer.Name+" is down")
		case pl.Moves().Frozen(peer.Name):
			reasons = append(reasons, peer.Name+" is frozen")
		case cut:
			reasons = append(reasons, peer.Name+" is cut off")
		case cmp.Or(theirs.lastTerm-mine.lastTerm, theirs.lastIndex-mine.lastIndex) > 0:
			reasons = append(reasons, peer.Name+" has a more up-to-date log")
		case (pl.standsByLeader() || !slices.Contains(peer.voters(), s.Index)) && pl.leaderOf(s.gid) != nil:
			reasons = append(reasons, peer.Name+" has a live leader")
		case pl.intercepting():
			reasons = append(reasons, "messages to or from "+peer.Name+" may be lost or held")
		}
	}
	members := s.kv.Raft().Status().Members
	needed := fmt.Sprintf("%d votes of %d", len(members.Voters)/2+1, len(members.Voters))
	if old := len(members.Outgoing); old > 0 {
		needed += fmt.Sprintf(", and %d of the outgoing %d,", old/2+1, old)
	}
	return fmt.Sprintf("%s needs %s and cannot get them: %s", s.Name, needed, cmp.Or(strings.Join(reasons, ", "), "a lease has yet to run out"))
}

func parsePropose(p *parser) action {
	labels := []string{p.text("name of the entry")}
	for p.More() && p.Peek(0) != "at" {
		labels = append(labels, p.text("name of the entry"))
	}
	p.spend(p.repeats * (len(labels) - 1))
	at := p.target()
	return func(pl *player) {
		s := pl.running(pl.addressee(at))
		for _, label := range labels {
			pl.propose(s, reference.Label(label))
		}
		pl.settle()
	}
}

// parseExpire does by hand what a leader does about a session that looks idle.
func parseExpire(p *parser) action {
	name, at := p.client(), p.target()
	return func(pl *player) {
		s := pl.running(pl.clients[name].addressee(at))
		pl.propose(s, kvapi.Request{Session: pl.sessionOf(name), Command: kvapi.Command{Op: kvapi.Expire}, IdleSince: s.Applied()})
		pl.settle()
	}
}

func parseQuota(p *parser) action {
	p.refuseWithGroups(true, "a quota")
	quota, at := p.Int("quota", math.MinInt64, math.MaxInt64), p.target()
	return func(pl *player) {
		pl.propose(pl.running(pl.addressee(at)), kvapi.Request{Command: kvapi.Command{Op: kvapi.SetQuota, Amount: quota}})
		pl.settle()
	}
}

func (pl *player) propose(s *server, request kvapi.Request) {
	index, term, isLeader := s.kv.Raft().Start(request)
	pl.require(isLeader || !s.Leads(), "%s is handing over, so it adds nothing to the log", s.Name)
	pl.require(isLeader, "%s does not lead, so it cannot add to the log", s.Name)
	pl.Emit(record.Event{Kind: record.Start, Node: s.Name, Index: index, Term: term, Text: reference.ShowCommand(request)})
	pl.Touch(s.Server)
	pl.Settle()
}

func parseSnapshot(p *parser) action {
	names := p.list(p.server)
	return func(pl *player) {
		for _, name := range names {
			pl.running(name).kv.TakeSnapshot()
		}
		pl.settle()
	}
}

func (pl *player) isUp(name string) bool {
	if s := pl.server(name); s != nil {
		return s.Up()
	}
	return pl.clients[name].clerk != nil
}

func parseWait(p *parser) action {
	duration := p.Duration("time to wait", time.Millisecond, maxWait)
	if p.waited += duration * time.Duration(p.repeats); p.waited > maxWait {
		p.Failf("a script may wait for at most %v in all", maxWait)
	}
	return func(pl *player) {
		pl.wait(duration)
		pl.settle()
	}
}
