package check

import (
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

func init() {
	define(record.SnapshotIntegrity, func() checker { return snapshotIntegrity{} }, record.Snapshot, record.Installed)
}

// snapshotIntegrity checks that a snapshot is one that a service took, at the index claimed.
// It holds the indexes at which each snapshot was taken.
type snapshotIntegrity map[record.Disk][]int

func (taken snapshotIntegrity) observe(g *Group, e *record.Event) {
	if e.Disk == nil {
		return
	}
	indexes := taken[*e.Disk]
	if e.Kind == record.Snapshot {
		taken[*e.Disk] = append(indexes, e.Index)
		return
	}
	g.evaluate(record.SnapshotIntegrity)
	var breach *record.Check
	switch nodes := []string{e.Node}; {
	case slices.Contains(indexes, e.Index):
		return
	case len(indexes) > 0:
		breach = record.SnapshotIntegrity.Broken(nodes, "%s hands its service the snapshot taken at index %d, labelled as index %d", e.Node, indexes[0], e.Index)
	case g.servers[e.Node].role.Seq == 0:
		breach = record.SnapshotIntegrity.Broken(nodes, "%s starts with %d bytes as its snapshot, but no service took that snapshot", e.Node, e.Disk.SnapshotBytes)
	default:
		breach = record.SnapshotIntegrity.Broken(nodes, "%s hands its service %d bytes as the snapshot at index %d, but no service took that snapshot",
			e.Node, e.Disk.SnapshotBytes, e.Index)
	}
	// A snapshot that is not what it claims to be explains any disorder that its index shows.
	g.breaches = nil
	g.report(breach.AtIndex(e.Index), append(g.landmarks.Latest(MaxLandmarks, 0, e.Node), e.Clue())...)
}
