package group

import (
	"errors"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/kvraft/codec"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

var snapshotFormat = codec.Format{Name: "group snapshot", Version: 2}

// Snapshot returns the store's snapshot together with the placement, so that a
// move which is under way goes on after a restart.
func (g *Machine) Snapshot() (index int, data []byte) {
	w := snapshotFormat.NewWriter()
	w.Int(int64(g.GID))
	w.JSON(g.Config)
	for shard := range shardapi.NShards {
		w.Int(int64(g.Holders[shard]))
		w.Bool(g.Awaited[shard])
		w.ID(g.lastIDs[shard])
	}
	w.Count(len(g.Outbox))
	for _, out := range g.Outbox {
		writeOutgoing(w, out)
	}
	index, store := g.store.Snapshot()
	w.Text(string(store))
	w.Int(int64(g.Ticket))
	for _, num := range g.Reached {
		w.Int(int64(num))
	}
	return index, w.Seal()
}

// Restore replaces the whole state by a snapshot, or on an error none of it.
func (g *Machine) Restore(data []byte) error {
	r, err := snapshotFormat.Open(data)
	if err != nil {
		return err
	}
	p := Placement{GID: int(r.Int())}
	r.JSON(&p.Config)
	var lastIDs [shardapi.NShards]kvapi.SessionID
	for shard := range shardapi.NShards {
		p.Holders[shard], p.Awaited[shard], lastIDs[shard] = int(r.Int()), r.Bool(), r.ID()
	}
	for range r.Count() {
		p.Outbox = append(p.Outbox, readOutgoing(r))
	}
	store := []byte(r.Text())
	p.Ticket = controller.Ticket(r.Int())
	for shard := range p.Reached {
		p.Reached[shard] = int(r.Int())
	}
	if err := r.Close(); err != nil {
		return err
	}
	if slices.ContainsFunc(p.Outbox, func(out Outgoing) bool { return !isShard(out.Shard) }) {
		return errors.New("the snapshot's outbox has a shard that does not exist")
	}
	if p.GID != g.GID {
		return fmt.Errorf("the snapshot is of group %d, and this is group %d", p.GID, g.GID)
	}
	if err := g.store.Restore(store); err != nil {
		return err
	}
	g.Placement, g.lastIDs = p, lastIDs
	return nil
}

func writeOutgoing(w *codec.Writer, out Outgoing) {
	w.Int(int64(out.Num))
	w.Int(int64(out.Shard))
	w.Text(string(out.State))
	w.Int(int64(out.To))
	w.Count(len(out.Servers))
	for _, name := range out.Servers {
		w.Text(name)
	}
}

func readOutgoing(r *codec.Reader) Outgoing {
	out := Outgoing{Transfer: Transfer{Num: int(r.Int()), Shard: int(r.Int()), State: []byte(r.Text())}, To: int(r.Int())}
	for range r.Count() {
		out.Servers = append(out.Servers, r.Text())
	}
	return out
}
