package play

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/shardkv/group"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

func (pl *player) Effects() int { return int(pl.effects.Load()) }

// Answer takes a keyword in any letter case, and a value exactly.
func (pl *player) Answer(claim script.Got) drive.Sight {
	got, want := pl.clients[claim.Client].latest, answer{value: &claim.Answer}.String()
	switch {
	case got.value != nil:
	case claim.Quoted:
		want = strconv.Quote(claim.Answer)
	case strings.EqualFold(claim.Answer, got.String()):
		want = got.String()
	}
	return drive.Sight{What: "the answer to " + claim.Client, Want: want, Got: got.String()}
}

func (pl *player) Look(x *lab.Server, claim script.State) (sight drive.Sight) {
	s := pl.server(x.Name)
	v := view{player: pl, server: s, State: new(machine.State)}
	if !s.Up() { // there is nothing to see, but the claim is put into words all the same
		return v.sight(claim)
	}
	v.placement, v.latest = s.placement(), s.latestConfig()
	s.kv.Inspect(func(state *machine.State) {
		v.State, v.raft = state, s.kv.Raft().Status()
		sight = v.sight(claim)
	})
	return sight
}

// view is a server's state in one instant.
type view struct {
	*machine.State
	player    *player
	server    *server
	raft      raft.Status
	placement group.Placement
	latest    shardapi.Config
}

func (v view) sight(claim script.State) drive.Sight {
	is := func(what, got string) drive.Sight { return drive.Sight{What: what, Want: claim.Want, Got: got} }
	switch claim.Property {
	case script.Value:
		show := func(value string) string { return kvapi.Result{Value: value}.String() }
		return drive.Sight{What: show(claim.Of), Want: show(claim.Want), Got: show(v.Data[claim.Of])}
	case script.Role:
		return is("the role", v.raft.Role)
	case script.CurrentTerm:
		return is("the term", fmt.Sprint(int(v.raft.Term)))
	case script.CommitIndex:
		return is("the commit index", fmt.Sprint(v.raft.Commit))
	case script.SnapshotIndex:
		return is("the snapshot's index", fmt.Sprint(int(v.raft.Snapshot.Index)))
	case script.AppliedIndex:
		return is("the applied index", fmt.Sprint(v.Applied))
	case script.Vote:
		return is("the vote", v.vote())
	case script.Entries:
		return is("the log", v.log())
	case script.Entry:
		return is("entry "+claim.Of, v.entry(claim.Of))
	case script.Sessions:
		return is("the number of sessions", fmt.Sprint(len(v.Sessions)))
	case script.Session:
		return is("the session of "+claim.Of, reference.ShowSession(v.State, v.player.clients[claim.Of].session))
	case script.Members:
		return is("the configuration", lab.ShowMembers(v.raft.Members))
	case script.Config:
		return drive.Sight{What: "the configuration", Want: "config " + claim.Want, Got: v.config()}
	default:
		words := map[bool]string{true: "applied", false: "not applied"}
		return drive.Sight{What: claim.Of, Want: words[claim.Property == script.HasApplied], Got: words[v.hasApplied(claim.Of)]}
	}
}

func (v view) vote() string {
	if !v.server.Up() || v.raft.VotedFor == raft.Nobody {
		return "none"
	}
	return v.player.GroupOf(v.server.Server)[v.raft.VotedFor].Name
}

func (v view) log() string {
	slots := make([]string, len(v.raft.Entries))
	for i, entry := range v.raft.Entries {
		slots[i] = fmt.Sprintf("%d@%d", int(v.raft.Snapshot.Index)+i+1, entry.Term)
	}
	return cmp.Or(strings.Join(slots, " "), "empty")
}

func (v view) entry(index string) string {
	i, _ := strconv.Atoi(index) // the parser has read it as a number
	if i -= int(v.raft.Snapshot.Index) + 1; i < 0 || i >= len(v.raft.Entries) {
		return "none"
	}
	return cmp.Or(reference.ShowCommand(v.raft.Entries[i].Command), "no-op")
}

// config is written as in the narration.
func (v view) config() string {
	if v.server.gid == 0 {
		return reference.ShowConfig(v.latest).String()
	}
	return v.player.design.ShowPlacement(v.placement).String()
}

// hasApplied asks after a proposed name, whatever its index.
func (v view) hasApplied(name string) bool {
	shown := reference.ShowCommand(reference.Label(name))
	return slices.ContainsFunc(v.player.record.Events, func(e record.Event) bool {
		return e.Kind == record.Apply && e.Text == shown && e.Index <= v.Applied
	})
}

// compareReplicas reports the first two that have applied the same index, and differ.
func (pl *player) compareReplicas() {
	type replica struct{ name, state string }
	type place struct{ gid, applied int }
	first := map[place]replica{}
	for _, s := range pl.up() {
		applied, state := s.fingerprint()
		this := replica{s.Name, state}
		other, seen := first[place{s.gid, applied}]
		if !seen {
			first[place{s.gid, applied}] = this
		} else if other.state != this.state && !pl.diverged {
			pl.diverged = true
			pl.Emit(record.Event{Kind: record.Checked, Check: record.ReplicaAgreement.Broken([]string{other.name, this.name},
				"%s and %s have both applied index %d, and their states differ", other.name, this.name, applied)})
		}
	}
}
