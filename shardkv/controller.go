package shardkv

import (
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/labrpc/labgob"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
	"github.com/raftlab/raftlab/shardkv/controller"
)

// The entries of the controller's log. The names give their version.
func init() {
	labgob.RegisterName("register2", controller.Register{})
	labgob.RegisterName("change2", controller.Request{})
	labgob.RegisterName("report2", controller.Report{})
	labgob.RegisterName("readconfig2", controller.ReadConfig{})
	labgob.RegisterName("readledger2", controller.ReadLedger{})
	labgob.RegisterName("maystop2", controller.MayStop{})
}

// Controller is one replica of the service that assigns shards to groups. It is
// safe for concurrent use.
type Controller struct {
	replica *rsm.Replica[controller.Command, controller.Answer]
	machine ControllerMachine
}

// ControllerMachine is what a replica needs of a [controller.Machine].
type ControllerMachine interface {
	rsm.Machine[controller.Command, controller.Answer]
	State() *controller.State
}

// StartController starts replica me of the controller, from what is on
// persister. It panics where [NewController] would fail.
func StartController(servers []*labrpc.ClientEnd, me int, persister *raftapi.Persister) *Controller {
	c, err := NewController(servers, me, raft.NewStorage(persister), controller.New(controller.ByGID), rsm.Options{
		Raft: raft.Options{ReadIndex: true}, // or each poll of each group would add to the log
	})
	if err != nil {
		panic(err)
	}
	return c
}

// NewController is [StartController] with options, any storage, and the replica's
// own new machine. It fails if the options make no sense or the stored state is damaged.
func NewController(servers []*labrpc.ClientEnd, me int, storage raft.Storage, machine ControllerMachine, options rsm.Options) (*Controller, error) {
	replica, err := rsm.Start(servers, me, upgradeController(storage), machine, options)
	if err != nil {
		return nil, err
	}
	return &Controller{replica: replica, machine: machine}, nil
}

// ControllerArgs is one attempt at a command.
type ControllerArgs struct{ Command controller.Command }

var controllerRPC = rsm.RPC[ControllerArgs, controller.Answer]{
	Method: "Controller.Submit", CodeOf: func(answer controller.Answer) kvapi.Code { return answer.Code },
}

// Submit is the RPC handler, for admins, clerks and groups alike.
func (c *Controller) Submit(args *ControllerArgs, answer *controller.Answer) {
	serve := c.replica.Submit
	if controller.IsQuery(args.Command) {
		serve = c.replica.Read
	}
	if result, code := serve(args.Command); code == kvapi.OK {
		*answer = result
	} else {
		*answer = controller.Answer{Code: code}
	}
}

// Raft returns the replica's Raft, to be registered as its second RPC service.
func (c *Controller) Raft() *raft.Raft { return c.replica.Raft() }

// Kill stops the replica and its Raft.
func (c *Controller) Kill() { c.replica.Kill() }

// TakeSnapshot takes a snapshot now, whatever the size of the log.
func (c *Controller) TakeSnapshot() { c.replica.TakeSnapshot() }

// Inspect shows look this replica's state, which may be stale. It must not
// change the state or keep it.
func (c *Controller) Inspect(look func(*controller.State)) {
	c.replica.Inspect(func() { look(c.machine.State()) })
}
