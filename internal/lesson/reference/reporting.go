package reference

import (
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/shardkv/controller"
)

// reporting tells the lab what happens to a state machine.
type reporting[C, R any] struct {
	rsm.Machine[C, R]
	report   lab.Reporter
	applied  func() int
	describe func() record.Service // nil if the state is not shown
}

func reportOn[C, R any](boot lab.Boot, m rsm.Machine[C, R], applied func() int, describe func() record.Service) *reporting[C, R] {
	r := &reporting[C, R]{Machine: m, report: boot.Report, applied: applied, describe: describe}
	if len(boot.Disk.Snapshot) == 0 {
		r.show() // otherwise Restore will
	}
	return r
}

func (r *reporting[C, R]) Apply(index int, command C) R {
	defer r.show()
	return r.Machine.Apply(index, command)
}

func (r *reporting[C, R]) Snapshot() (index int, data []byte) {
	index, data = r.Machine.Snapshot()
	r.report.Emit(record.Event{Kind: record.Snapshot, Index: index, Disk: record.SnapshotOf(data)})
	return index, data
}

func (r *reporting[C, R]) Restore(data []byte) error {
	if err := r.Machine.Restore(data); err != nil {
		return err
	}
	r.report.Emit(record.Event{Kind: record.Installed, Index: r.applied(), Disk: record.SnapshotOf(data)})
	r.show()
	return nil
}

func (r *reporting[C, R]) show() {
	if r.report.Recording() && r.describe != nil {
		r.report.Emit(record.Event{Kind: record.ServiceState, Service: new(r.describe())})
	}
}

type reportingStore struct {
	*reporting[kvapi.Request, kvapi.Reply]
	inner kvraft.StateMachine
}

func (r *reportingStore) State() *machine.State { return r.inner.State() }

func (r *reportingStore) Recall(request kvapi.Request) (kvapi.Reply, bool) {
	return r.inner.Recall(request)
}

type reportingController struct {
	*reporting[controller.Command, controller.Answer]
	inner *controller.Machine
}

func (r reportingController) State() *controller.State { return r.inner.State() }
