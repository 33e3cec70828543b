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
	"github.com/raftlab/raftlab/shardkv"
)

// Design is a choice of parts for the key/value service. The zero value is the
// reference as it stands.
type Design struct {
	Options kvraft.Options // apart from Machine and MaxRaftState
	Policy  machine.Policy
	// Stores, if set, has each server keep (B, D, a) durable as it goes.
	Stores *Stores
	// Sharding, if set, replaces the rules of a sharded store's groups, and
	// Controller those of each replica of its controller.
	Sharding   shardkv.Rules
	Controller func(replica int) shardkv.Rules

	// OnEffect, if set, is called whenever a machine acts on the outside world.
	OnEffect func()

	// Each of these wraps the part so far, once for each start of a server or
	// a client. A machine is given the means to act on the outside world.
	Machines   []func(inner kvraft.StateMachine, outside Outside) kvraft.StateMachine
	Storages   []func(inner raft.Storage) raft.Storage
	Transports []func(inner kvraft.Transport) kvraft.Transport
}

// Outside does something that no crash undoes, such as to send an e-mail.
type Outside func(effect string)

// Node is [Design.Start] for those who need only the node.
func (d Design) Node(boot lab.Boot) lab.Node {
	_, node := d.Start(boot)
	return node
}

// Start starts a server that reports each apply to the lab. It returns no
// server if the disk is damaged.
func (d Design) Start(boot lab.Boot) (*kvraft.KVServer, lab.Node) {
	parts := d.assemble(boot, func(state *machine.State) *record.Service { return new(d.showService(state)) })
	var stored *transactional
	if d.Stores != nil {
		stored = d.Stores.open(parts.watched, boot)
		parts.options.Machine = stored
	}
	kv, err := kvraft.NewServer(boot.Peers, boot.Me, parts.storage, parts.options)
	if err != nil {
		return nil, refusal(err)
	}
	node := parts.node(kv.Raft(), kv, kv.Kill)
	if stored != nil {
		node.Disk = d.Stores.mount(stored, boot.Me, node.Disk)
	}
	return kv, node
}

// parts is what one start of a server is made of.
type parts struct {
	persister *raftapi.Persister
	storage   raft.Storage
	options   kvraft.Options
	watched   *reporting
}

// assemble has the state shown after each change, unless describe is nil.
func (d Design) assemble(boot lab.Boot, describe func(*machine.State) *record.Service) parts {
	p := parts{persister: adapt.Persister(boot), options: d.Options}
	p.storage = raft.NewStorage(p.persister)
	for _, wrap := range d.Storages {
		p.storage = wrap(p.storage)
	}

	var replica kvraft.StateMachine = machine.New(d.DedupPolicy())
	for _, wrap := range d.Machines {
		replica = wrap(replica, func(effect string) {
			boot.Report.Emit(record.Event{Kind: record.Note, Text: "acts on the outside world: " + effect})
			if d.OnEffect != nil {
				d.OnEffect()
			}
		})
	}
	p.watched = &reporting{StateMachine: replica, report: boot.Report, describe: describe}
	if len(boot.Disk.Snapshot) == 0 {
		p.watched.show() // otherwise Restore will
	}
	p.options.Machine, p.options.OnEntry, p.options.MaxRaftState = p.watched, p.watched.tellApplied, boot.MaxRaftState
	return p
}

func (p parts) node(rf *raft.Raft, service any, kill func()) lab.Node {
	node := adapt.Node(rf, p.persister)
	node.Services, node.Kill, node.Inspect = append(node.Services, service), kill, inspector(rf, p.watched.report)
	node.Clock, node.TransferLeadership = rf, rf.TransferLeadership
	return node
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
	report   lab.Reporter
	describe func(*machine.State) *record.Service
}

func (r *reporting) tellApplied(index int, command any) {
	if members, isChange := command.(raftapi.Members); isChange {
		r.report.Reconfigured(index, members)
	} else {
		r.report.Applied(index, ShowCommand(command))
	}
}

func (r *reporting) Apply(index int, request kvapi.Request) kvapi.Reply {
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
	if r.report.Recording() && r.describe != nil {
		r.report.Emit(record.Event{Kind: record.ServiceState, Service: r.describe(r.State())})
	}
}
