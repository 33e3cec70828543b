package reference

import (
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/group"
)

// Design is a choice of parts for the key/value service. The zero value is the
// reference as it stands.
type Design struct {
	Options kvraft.Options // apart from Machine and MaxRaftState
	Policy  machine.Policy
	// Stores, if set, has each server keep (B, D, a) durable as it goes.
	Stores *Stores
	// Sharding, if set, replaces the rules of a sharded store's groups, and
	// Order that in which each replica of its controller takes the groups.
	Sharding group.Rules
	Order    func(replica int) controller.Order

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
	parts, store := d.assemble(boot), d.store(boot, true)
	parts.options.Machine = store
	var stored *transactional
	if d.Stores != nil {
		stored = d.Stores.open(store, boot)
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
	report    lab.Reporter
}

func (d Design) assemble(boot lab.Boot) parts {
	p := parts{persister: adapt.Persister(boot), options: d.Options, report: boot.Report}
	p.options.OnEntry, p.options.MaxRaftState = p.tellApplied, boot.MaxRaftState
	p.storage = raft.NewStorage(p.persister)
	for _, wrap := range d.Storages {
		p.storage = wrap(p.storage)
	}
	return p
}

func (p parts) tellApplied(index int, command any) {
	if members, isChange := command.(raftapi.Members); isChange {
		p.report.Reconfigured(index, members)
	} else {
		p.report.Applied(index, ShowCommand(command))
	}
}

// store returns a server's key/value machine. If it is shown, the record gets its state after each change.
func (d Design) store(boot lab.Boot, isShown bool) *reportingStore {
	var replica kvraft.StateMachine = machine.New(d.DedupPolicy())
	for _, wrap := range d.Machines {
		replica = wrap(replica, func(effect string) {
			boot.Report.Emit(record.Event{Kind: record.Note, Text: "acts on the outside world: " + effect})
			if d.OnEffect != nil {
				d.OnEffect()
			}
		})
	}
	var describe func() record.Service
	if isShown {
		describe = func() record.Service { return ShowService(replica.State()) }
	}
	return &reportingStore{reportOn(boot, replica, func() int { return replica.State().Applied }, describe), replica}
}

func (p parts) node(rf *raft.Raft, service any, kill func()) lab.Node {
	node := adapt.Node(rf, p.persister)
	node.Services, node.Kill, node.Inspect = append(node.Services, service), kill, inspector(rf, p.report)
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
