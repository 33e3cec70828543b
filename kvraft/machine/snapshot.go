package machine

import (
	"maps"
	"slices"

	"github.com/raftlab/raftlab/kvraft/codec"
	"github.com/raftlab/raftlab/kvraft/kvapi"
)

var snapshotFormat = codec.Format{Name: "kv snapshot", Version: 1}

// Snapshot returns the whole state, and the log index that it stands for.
// Replicas in the same state return the same bytes.
func (m *Machine) Snapshot() (index int, data []byte) {
	state, w := m.state, snapshotFormat.NewWriter()
	w.Int(int64(state.Applied))
	w.ID(state.LastID)
	w.Int(int64(state.Quota))

	w.Count(len(state.Data))
	for _, key := range slices.Sorted(maps.Keys(state.Data)) {
		w.Text(key)
		w.Text(state.Data[key])
	}
	w.Count(len(state.Sessions))
	for _, id := range slices.Sorted(maps.Keys(state.Sessions)) {
		w.ID(id)
		writeSession(w, state.Sessions[id])
	}
	w.Count(len(state.Tombstones))
	for _, id := range slices.Sorted(maps.Keys(state.Tombstones)) {
		w.ID(id)
	}
	return state.Applied, w.Seal()
}

// Restore replaces the whole state by a snapshot, or on an error none of it.
func (m *Machine) Restore(data []byte) error {
	r, err := snapshotFormat.Open(data)
	if err != nil {
		return err
	}
	state := newState()
	state.Applied = int(r.Int())
	state.LastID = r.ID()
	state.Quota = int(r.Int())

	for range r.Count() {
		key := r.Text()
		state.Data[key] = r.Text()
	}
	for range r.Count() {
		id := r.ID()
		state.Sessions[id] = readSession(r)
	}
	for range r.Count() {
		state.Tombstones[r.ID()] = true
	}
	if err := r.Close(); err != nil {
		return err
	}
	m.state = state
	return nil
}

func writeSession(w *codec.Writer, s *Session) {
	w.Int(int64(s.LastUsed))
	w.Int(int64(s.Window))
	if s.Window == 0 {
		w.Int(s.Highest)
		writeSaved(w, s.Last)
		return
	}
	w.Int(s.Watermark)
	w.Count(len(s.Results))
	for _, q := range slices.Sorted(maps.Keys(s.Results)) {
		w.Int(q)
		writeSaved(w, s.Results[q])
	}
}

func readSession(r *codec.Reader) *Session {
	s := &Session{LastUsed: int(r.Int()), Window: int(r.Int())}
	if s.Window == 0 {
		s.Highest, s.Last = r.Int(), readSaved(r)
		return s
	}
	s.Watermark, s.Results = r.Int(), map[int64]Saved{}
	for range r.Count() {
		q := r.Int()
		s.Results[q] = readSaved(r)
	}
	return s
}

func writeSaved(w *codec.Writer, saved Saved) {
	w.Command(saved.Command)
	w.Text(saved.Result.Value)
	w.Text(string(saved.Result.Refusal))
}

func readSaved(r *codec.Reader) Saved {
	return Saved{Command: r.Command(), Result: kvapi.Result{Value: r.Text(), Refusal: kvapi.Refusal(r.Text())}}
}
