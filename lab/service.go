package lab

import (
	"bytes"
	"time"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc/labgob"
)

// The lab is the service above a bare Raft. It has no state but its applied
// index, so a snapshot is that index and a seal, which shows that the bytes
// came through whole.
const snapshotSeal = "raftlab snapshot"

func encodeSnapshot(index int) []byte {
	var data bytes.Buffer
	encoder := labgob.NewEncoder(&data)
	if encoder.Encode(index) != nil || encoder.Encode(snapshotSeal) != nil {
		panic("lab: gob cannot encode an int and a string")
	}
	return data.Bytes()
}

func decodeSnapshot(data []byte) (index int, ok bool) {
	var seal string
	decoder := labgob.NewDecoder(bytes.NewReader(data))
	ok = decoder.Decode(&index) == nil && decoder.Decode(&seal) == nil && seal == snapshotSeal
	return index, ok
}

// startService restores the service from the snapshot on disk, as the course's
// tester does, and starts to read applyCh.
func (l *life) startService(saved []byte) {
	index := 0
	if len(saved) > 0 && l.server.cluster.config.SnapshotEvery > 0 {
		var ok bool
		if index, ok = decodeSnapshot(saved); ok {
			l.didInstall(index)
		} else {
			l.badSnapshot("the %d bytes that %s saved as its snapshot are not one that its service took", len(saved), l.server.Name)
		}
	}
	go l.serve(index)
}

// serve reads applyCh, and goes on after a crash so that no sender is stuck.
func (l *life) serve(lastSnapshot int) {
	l.owner.Adopt()
	every := l.server.cluster.config.SnapshotEvery
	for {
		if pause := l.applyPause.Load(); pause > 0 {
			time.Sleep(time.Duration(pause))
		}
		next, open := l.node.NextApply()
		switch {
		case !open:
			return
		case l.halted.Load():
		case next.SnapshotValid:
			if l.adopt(next) {
				lastSnapshot = next.SnapshotIndex
			}
		case next.CommandValid:
			Reporter{l}.tell(func() { l.didApplyCommand(next.CommandIndex, next.Command) })
			if every > 0 && next.CommandIndex >= lastSnapshot+every {
				lastSnapshot = next.CommandIndex
				l.takeSnapshot(lastSnapshot)
			}
		}
	}
}

// takeSnapshot calls Snapshot before the next read, as a real service does.
func (l *life) takeSnapshot(index int) {
	Reporter{l}.Emit(record.Event{Kind: record.Snapshot, Index: index})
	l.snapshotting.Store(int64(l.server.cluster.Now()) + 1)
	l.node.Snapshot(index, encodeSnapshot(index))
	l.snapshotting.Store(0)
	l.stirred.Store(true)
}

func (l *life) adopt(offer Apply) bool {
	if l.node.CondInstall != nil && !l.node.CondInstall(offer.SnapshotTerm, offer.SnapshotIndex, offer.Snapshot) {
		return false
	}
	index, ok := decodeSnapshot(offer.Snapshot)
	name := l.server.Name
	Reporter{l}.tell(func() {
		switch {
		case !ok:
			l.badSnapshot("%s hands its service %d bytes as the snapshot at index %d, but no service took that snapshot",
				name, len(offer.Snapshot), offer.SnapshotIndex)
		case index != offer.SnapshotIndex:
			l.badSnapshot("%s hands its service the snapshot taken at index %d, labelled as index %d", name, index, offer.SnapshotIndex)
		default:
			l.didInstall(index)
		}
	})
	return true
}

func (l *life) badSnapshot(format string, args ...any) {
	c, name := l.server.cluster, l.server.Name
	c.violated(SnapshotIntegrity.Broken([]string{name}, format, args...), c.landmarks.latest(maxLandmarks, 0, name)...)
}
