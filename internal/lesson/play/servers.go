package play

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/shardkv"
	"github.com/raftlab/raftlab/shardkv/group"
)

const (
	// maxCampaigns is enough for a server to learn the latest term and pass it.
	maxCampaigns = 3
	// trustTime is how long a server stands by a silent leader, where it does.
	trustTime = 400 * time.Millisecond
)

type server struct {
	*lab.Server
	kv service // of its latest start
	// In a sharded store, kv is also one of these.
	controller *shardkv.Controller
	sharded    *shardkv.KVServer
	gid        int
}

// service is what a script needs of any server of the reference.
type service interface {
	Raft() *raft.Raft
	TakeSnapshot()
	Inspect(look func(*machine.State))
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

func (pl *player) Campaign(candidates []*lab.Server) {
	for _, x := range candidates {
		s := pl.server(x.Name)
		pl.Require(!s.Leads(), "%s leads already, so it has no election timer", s.Name)
		if s.kv.Raft().Campaign(); s.position().role == "follower" {
			pl.note(s.Name, "does not stand: %s", s.whyItMayNotStand())
		}
		pl.Touch(x)
	}
}

func (pl *player) Elect(x *lab.Server) {
	s, leads := pl.server(x.Name), func() bool { return pl.Leader(pl.GroupOf(x)...) == x }
	for try := 0; try < maxCampaigns && !leads(); try++ {
		if try > 0 && (pl.standsByLeader() || len(pl.Configurations()) > 0) {
			pl.Wait(trustTime)
		}
		s.kv.Raft().Campaign()
		pl.Touch(x)
		pl.Finish()
	}
	if !leads() {
		pl.Require(false, "%s", pl.whyNotElected(s))
	}
}

// SetTimers holds after a restart too.
func (pl *player) SetTimers(on bool) {
	pl.design.Options.Raft.ManualElections = !on
	for _, s := range pl.up() {
		s.kv.Raft().SetManualElections(!on)
	}
}

// standsByLeader reports whether a server that has a live leader refuses every candidate.
func (pl *player) standsByLeader() bool {
	return pl.Script.Has(script.PreVote) || pl.Script.Has(script.Lease)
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
		case pl.IsCut(s.Server, peer.Server):
			reasons = append(reasons, peer.Name+" is cut off")
		case cmp.Or(theirs.lastTerm-mine.lastTerm, theirs.lastIndex-mine.lastIndex) > 0:
			reasons = append(reasons, peer.Name+" has a more up-to-date log")
		case (pl.standsByLeader() || !slices.Contains(peer.voters(), s.Index)) && pl.Leader(pl.GroupOf(s.Server)...) != nil:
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

// intercepting reports whether any message may yet be lost or held by a line of the script.
func (pl *player) intercepting() bool {
	for _, interception := range pl.Moves().Interceptions() {
		if !interception.Ended {
			return true
		}
	}
	return false
}

func (pl *player) Propose(at *lab.Server, names []string) {
	for _, name := range names {
		pl.propose(at, reference.Label(name))
	}
}

func (pl *player) propose(at *lab.Server, request kvapi.Request) {
	s := pl.server(at.Name)
	index, term, isLeader := s.kv.Raft().Start(s.entryFor(request))
	pl.Require(isLeader || !s.Leads(), "%s is handing over, so it adds nothing to the log", s.Name)
	pl.Require(isLeader, "%s does not lead, so it cannot add to the log", s.Name)
	pl.Emit(record.Event{Kind: record.Start, Node: s.Name, Index: index, Term: term, Text: reference.ShowCommand(request)})
	pl.Touch(s.Server)
	pl.Settle()
}

// entryFor gives a request the type that it has in this server's log.
func (s *server) entryFor(request kvapi.Request) any {
	if s.gid != 0 {
		return group.Request(request)
	}
	return request
}

func (pl *player) Snapshot(servers []*lab.Server) {
	for _, x := range servers {
		pl.server(x.Name).kv.TakeSnapshot()
	}
}
