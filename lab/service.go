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

// loaded is the event for a snapshot that the service is handed. As in the
// course, bytes after the snapshot's end do no harm.
func loaded(claimed int, data []byte) record.Event {
	if index, ok := decodeSnapshot(data); ok {
		data = encodeSnapshot(index)
	}
	return record.Event{Kind: record.Installed, Index: claimed, Disk: record.SnapshotOf(data)}
}

// startService restores the service from the snapshot on disk, as the course's
// tester does, and starts to read applyCh.
func (in *incarnation) startService(saved []byte) {
	index := 0
	if len(saved) > 0 && in.server.group.config.SnapshotEvery > 0 {
		index, _ = decodeSnapshot(saved)
		in.emit(loaded(index, saved))
	}
	go in.serve(index)
}

// serve reads applyCh, and goes on after a crash so that no sender is stuck.
func (in *incarnation) serve(lastSnapshot int) {
	in.owner.Adopt()
	every := in.server.group.config.SnapshotEvery
	for {
		in.pauseIfSlow()
		next, open := in.node.NextApply()
		switch {
		case !open:
			return
		case in.halted.Load():
		case next.SnapshotValid:
			if in.node.CondInstall == nil || in.node.CondInstall(next.SnapshotTerm, next.SnapshotIndex, next.Snapshot) {
				lastSnapshot = next.SnapshotIndex
				Reporter{in}.Emit(loaded(lastSnapshot, next.Snapshot))
			}
		case next.CommandValid:
			in.tell(func() { in.recordApply(next.CommandIndex, next.Command) })
			if every > 0 && next.CommandIndex >= lastSnapshot+every {
				lastSnapshot = next.CommandIndex
				if !in.skipSnapshot.Swap(false) {
					in.pauseIfSlow()
					in.takeSnapshot(lastSnapshot)
				}
			}
		}
	}
}

func (in *incarnation) pauseIfSlow() {
	if pause := in.applyPause.Load(); pause > 0 {
		time.Sleep(time.Duration(pause))
	}
}

// takeSnapshot calls Snapshot before the next read, as a real service does.
func (in *incarnation) takeSnapshot(index int) {
	data := encodeSnapshot(index)
	Reporter{in}.Emit(record.Event{Kind: record.Snapshot, Index: index, Disk: record.SnapshotOf(data)})
	in.snapshotting.Store(int64(in.server.cluster.Now()) + 1)
	in.node.Snapshot(index, data)
	in.snapshotting.Store(0)
	in.active.Store(true)
}
