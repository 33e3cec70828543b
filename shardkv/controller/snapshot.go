package controller

import (
	"errors"

	"github.com/raftlab/raftlab/kvraft/codec"
)

var snapshotFormat = codec.Format{Name: "controller snapshot", Version: 2}

// Snapshot returns the whole state, and the log index that it stands for.
// Replicas in the same state return the same bytes, as JSON sorts the keys of a map.
func (m *Machine) Snapshot() (index int, data []byte) {
	w := snapshotFormat.NewWriter()
	w.JSON(m.state)
	return m.state.Applied, w.Seal()
}

// Restore replaces the whole state by a snapshot, or on an error none of it.
func (m *Machine) Restore(data []byte) error {
	r, err := snapshotFormat.Open(data)
	if err != nil {
		return err
	}
	var state State
	r.JSON(&state)
	if err := r.Close(); err != nil {
		return err
	}
	if len(state.Configs) == 0 || state.Sessions == nil {
		return errors.New("the controller snapshot lacks its configurations or its sessions")
	}
	m.state = &state
	return nil
}
