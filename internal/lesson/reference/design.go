package reference

import (
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// Design is a choice of parts for the key/value service. The zero value is the
// reference as it stands.
type Design struct {
	Options kvraft.Options // apart from Machine and MaxRaftState
	Policy  machine.Policy
	// Stores, if set, has each server keep (B, D, a) durable as it goes.
	Stores *Stores

	// Each of these wraps the part so far, once for each start of a server or
	// a client. A machine is given the means to act on the outside world.
	Machines   []func(inner kvraft.StateMachine, outside Outside) kvraft.StateMachine
	Storages   []func(inner raft.Storage) raft.Storage
	Transports []func(inner kvraft.Transport) kvraft.Transport
}

// Outside does something that no crash undoes, such as to send an e-mail.
type Outside func(effect string)

// OutsideEffect begins the text of the note that records such an effect.
const OutsideEffect = "acts on the outside world: "

// Node is [Design.Start] for those who need only the node.
func (d Design) Node(boot lab.Boot) lab.Node {
	_, node := d.Start(boot)
	return node
}

// Start starts a server that reports each apply to the lab. It returns no
// server if the disk is damaged.
func (d Design) Start(boot lab.Boot) (*kvraft.KVServer, lab.Node) {
	persister := adapt.Persister(boot)
	storage := raft.NewStorage(persister)
	for _, wrap := range d.Storages {
		storage = wrap(storage)
	}

	var replica kvraft.StateMachine = machine.New(d.DedupPolicy())
	for _, wrap := range d.Machines {
		replica = wrap(replica, func(effect string) {
			boot.Report.Emit(record.Event{Kind: record.Note, Text: OutsideEffect + effect})
		})
	}
	watched := &reporting{StateMachine: replica, report: boot.Report}
	if len(boot.Disk.Snapshot) == 0 {
		watched.show() // otherwise Restore will
	}

	d.Options.Machine, d.Options.MaxRaftState = watched, boot.MaxRaftState
	var stored *transactional
	if d.Stores != nil {
		stored = d.Stores.open(watched, boot)
		d.Options.Machine = stored
	}
	d.Options.OnMembers = watched.reconfigured
	kv, err := kvraft.NewServer(boot.Peers, boot.Me, storage, d.Options)
	if err != nil {
		return nil, refusal(err)
	}
	node := adapt.Node(kv.Raft(), persister)
	node.Services, node.Kill, node.Inspect = append(node.Services, kv), kv.Kill, inspector(kv.Raft())
	node.Clock, node.TransferLeadership = kv.Raft(), kv.Raft().TransferLeadership
	if stored != nil {
		node.Disk = d.Stores.mount(stored, boot.Me, node.Disk)
	}
	return kv, node
}

// DedupPolicy returns the policy in force.
func (d Design) DedupPolicy() machine.Policy {
	if d.Policy == nil {
		return machine.Sessions{}
	}
	return d.Policy
}

// Transport returns what a clerk of this design puts between itself and base.
func (d Design) Transport(base kvraft.Transport) kvraft.Transport {
	for _, wrap := range d.Transports {
		base = wrap(base)
	}
	return base
}

// reporting tells the lab what happens to a state machine.
type reporting struct {
	kvraft.StateMachine
	report lab.Reporter
	told   int // the latest index that held a configuration
}

func (r *reporting) reconfigured(index int, members raftapi.Members) {
	r.report.Reconfigured(index, members)
	r.told = index
}

func (r *reporting) tellApplied(index int, request kvapi.Request) {
	if index != r.told {
		r.report.Applied(index, ShowCommand(request))
	}
}

func (r *reporting) Apply(index int, request kvapi.Request) kvapi.Reply {
	r.tellApplied(index, request)
	defer r.show()
	return r.StateMachine.Apply(index, request)
}

func (r *reporting) Snapshot() (index int, data []byte) {
	index, data = r.StateMachine.Snapshot()
	r.report.Emit(record.Event{Kind: record.Snapshot, Index: index, Disk: record.SnapshotOf(data)})
	return index, data
}

func (r *reporting) Restore(data []byte) error {
	if err := r.StateMachine.Restore(data); err != nil {
		return err
	}
	r.report.Emit(record.Event{Kind: record.Installed, Index: r.State().Applied, Disk: record.SnapshotOf(data)})
	r.show()
	return nil
}

func (r *reporting) show() {
	if r.report.Recording() {
		r.report.Emit(record.Event{Kind: record.ServiceState, Service: new(ShowService(r.State()))})
	}
}
