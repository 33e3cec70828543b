package shards

import (
	"fmt"
	"maps"
	"slices"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
)

// controller is a run on the service that assigns shards. It holds every answer
// to one history of configurations, in which each change has one place.
type controller struct {
	*drive.Run
	auditor *admin
	// seen is the first answer that had each configuration.
	seen map[int]*adminCall
	// calls is the changes, and the queries for the latest, in the order of their calls.
	calls []*adminCall
	// audited is the last configuration whose change is known.
	audited int
	// frugal says that the fewest moves are asked for.
	frugal bool
}

// admin is a client with the controller's clerk in it.
type admin struct {
	*lab.Client
	controller *controller
	boot       lab.ClerkBoot
	clerk      lab.ControllerClerk
	open       *adminCall // the latest
}

type adminCall struct {
	*drive.Task
	change *change // nil for a query
	// config is what a query got, or what a change has been found to have made.
	config *lab.ShardConfig
}

func startController(r *drive.Run) *controller {
	r.Servers = r.AddGroup(lab.GroupConfig{Name: "ctl", Servers: 3, Node: r.Impl.Sharded.Controller}).Servers
	c := &controller{Run: r, seen: map[int]*adminCall{}}
	c.auditor = c.namedAdmin("admin")
	return c
}

func (c *controller) newAdmin() *admin {
	c.Clients++
	return c.namedAdmin(fmt.Sprintf("c%d", c.Clients))
}

func (c *controller) namedAdmin(name string) *admin {
	client := c.NewClient(name)
	return &admin{Client: client, controller: c, boot: client.ClerkBoot()}
}

func (a *admin) begin(call *adminCall, what string, work func(lab.ControllerClerk), then func()) *admin {
	c := a.controller
	a.open = call
	call.Task = c.StartTask(a.Client, what, func() {
		if a.clerk == nil {
			a.clerk = c.Impl.Sharded.ControllerClerk(a.boot)
		}
		work(a.clerk)
	}, then)
	return a
}

// start begins a change, and does not wait. Then may be nil.
func (a *admin) start(wanted change, then func()) *admin {
	call, ctx := &adminCall{change: &wanted}, a.controller.Context()
	a.controller.calls = append(a.controller.calls, call)
	return a.begin(call, wanted.String(), func(clerk lab.ControllerClerk) {
		switch { // with copies, which the clerk may keep or change
		case wanted.join != nil:
			groups := maps.Clone(wanted.join)
			for gid := range groups {
				groups[gid] = slices.Clone(groups[gid])
			}
			clerk.Join(ctx, groups)
		case wanted.leave != nil:
			clerk.Leave(ctx, slices.Clone(wanted.leave))
		default:
			clerk.Move(ctx, wanted.shard, wanted.gid)
		}
	}, then)
}

// farAhead is beyond any configuration of a run.
const farAhead = 1_000_000

// ask begins a query, and does not wait. Num is -1, farAhead, or that of a configuration that exists.
func (a *admin) ask(num int, then func()) *admin {
	c, call, got := a.controller, new(adminCall), new(lab.ShardConfig)
	forLatest := num == -1 || num == farAhead
	if forLatest {
		c.calls = append(c.calls, call)
	}
	return a.begin(call, fmt.Sprintf("Query(%d)", num), func(clerk lab.ControllerClerk) { *got = clerk.Query(c.Context(), num) }, func() {
		call.config, call.End.Text = got, fmt.Sprintf("%s gets %s", a.Name, describeConfig(*got))
		if !forLatest && got.Num != num || got.Num < 0 || got.Num >= farAhead || len(got.Shards) != c.Impl.Sharded.Shards {
			c.failAt(record.ConfigurationHistory, []*adminCall{call}, "%s is answered with %s", call.What, describeConfig(*got))
		}
		if c.see(call); then != nil {
			then()
		}
	})
}

// wait is for a call that group, or the whole controller, must be able to serve.
func (a *admin) wait(group ...*lab.Server) *adminCall {
	if len(group) == 0 {
		group = a.controller.Servers
	}
	a.controller.FinishTask(a.open.Task, group)
	return a.open
}

func (a *admin) query(num int, group ...*lab.Server) lab.ShardConfig {
	return *a.ask(num, nil).wait(group...).config
}

func (c *controller) see(call *adminCall) {
	first := c.seen[call.config.Num]
	switch {
	case first == nil:
		c.seen[call.config.Num] = call
	case !sameAssignment(*first.config, *call.config):
		c.failAt(record.ConfigurationHistory, []*adminCall{first, call}, "one number has stood for two configurations\nfirst %s\nthen  %s\n"+
			"Do the replicas differ, as when a rebalance goes by the order of a map? Or does a new configuration share a map with an old one?",
			describeConfig(*first.config), describeConfig(*call.config))
	}
}

func (c *controller) failAt(rule record.Rule, calls []*adminCall, format string, args ...any) {
	breach := rule.Broken(nil, format, args...)
	for _, call := range calls {
		if breach.Evidence = append(breach.Evidence, call.Began); call.Done {
			breach.Evidence = append(breach.Evidence, call.End)
		}
		if !slices.Contains(breach.Nodes, call.Client.Name) {
			breach.Nodes = append(breach.Nodes, call.Client.Name)
		}
	}
	slices.SortFunc(breach.Evidence, func(a, b record.Clue) int { return a.Seq - b.Seq })
	c.Fail(breach)
}

func (c *controller) numbered(num int) lab.ShardConfig {
	if c.seen[num] == nil {
		c.auditor.query(num)
	}
	return *c.seen[num].config
}

// audit reads the new configurations, finds the change that made each, and
// returns the latest. No change may be open.
func (c *controller) audit() lab.ShardConfig {
	latest := c.auditor.query(-1)
	for ; c.audited < latest.Num; c.audited++ {
		c.account(c.numbered(c.audited), c.numbered(c.audited+1))
	}
	for i, call := range c.calls {
		if call.config == nil && call.change != nil {
			c.failWithoutEffect(call, latest)
		}
		for _, earlier := range c.calls[:i] {
			if earlier.Done && call.Done && earlier.End.Seq < call.Began.Seq && !mayPrecede(earlier, call) {
				c.failAt(record.Linearizability, []*adminCall{earlier, call}, "%s made or read configuration %d, although %s had made or read configuration %d before that call began",
					call.What, call.config.Num, earlier.What, earlier.config.Num)
			}
		}
	}
	return latest
}

// failWithoutEffect cannot tell which of several equal calls is the one.
func (c *controller) failWithoutEffect(call *adminCall, latest lab.ShardConfig) {
	equal := slices.DeleteFunc(slices.Clone(c.calls), func(other *adminCall) bool { return other.What != call.What })
	if len(equal) > 1 {
		c.failAt(record.ConfigurationChange, equal, "%s has returned %d times, and fewer configurations show it; the latest is %s", call.What, len(equal), describeConfig(latest))
	}
	c.failAt(record.ConfigurationChange, append(equal, c.auditor.open), "%s has returned, and no configuration shows it; the latest is %s", call.What, describeConfig(latest))
}

func mayPrecede(earlier, later *adminCall) bool {
	return earlier.config.Num < later.config.Num || earlier.config.Num == later.config.Num && later.change == nil
}

// account finds the change that made next. A configuration that changes nothing harms nobody.
func (c *controller) account(old, next lab.ShardConfig) {
	if sameAssignment(old, next) {
		return
	}
	step := fmt.Sprintf("\nfrom %s\nto   %s", describeConfig(old), describeConfig(next))
	explains := func(call *adminCall) bool { return call.change != nil && call.change.explains(old, next) }
	i := slices.IndexFunc(c.calls, func(call *adminCall) bool { return call.config == nil && explains(call) })
	if i < 0 && c.Impl.Sharded.MoveMayRebalance && !slices.ContainsFunc(c.calls, explains) {
		i = slices.IndexFunc(c.calls, func(call *adminCall) bool {
			return call.config == nil && call.change != nil && call.change.movesAmongOthers(old, next)
		})
		if i >= 0 {
			c.Warn(record.ConfigurationChange.Broken(nil, "%s moves other shards too%s", c.calls[i].What, step))
		}
	}
	if i < 0 {
		if again := slices.IndexFunc(c.calls, explains); again >= 0 {
			call := c.calls[again]
			c.failAt(record.ConfigurationChange, []*adminCall{call}, "%s made configuration %d, and has taken effect a second time%s", call.What, call.config.Num, step)
		}
		if open := slices.IndexFunc(c.calls, func(call *adminCall) bool { return call.change != nil && call.config == nil }); open >= 0 {
			call, should := c.calls[open], "add those groups, and keep all the others"
			if call.change.isMove() {
				should = "move that shard and no other"
			} else if call.change.leave != nil {
				should = "remove those groups, and keep all the others"
			}
			c.failAt(record.ConfigurationChange, []*adminCall{call}, "no call explains configuration %d; the next call is %s, which should %s%s", next.Num, call.What, should, step)
		}
		c.failAt(record.ConfigurationChange, []*adminCall{c.seen[next.Num]}, "no call explains configuration %d%s", next.Num, step)
	}
	call := c.calls[i]
	if call.config = &next; !call.change.isMove() && len(next.Groups) > 0 {
		c.checkSpread(call, old, step)
	}
}

func (c *controller) checkSpread(call *adminCall, old lab.ShardConfig, step string) {
	next, because := *call.config, []*adminCall{call}
	if shard := strayShard(next); shard >= 0 {
		c.failAt(record.ShardBalance, because, "%s leaves shard %d on %d, which is none of the groups%s", call.What, shard, next.Shards[shard], step)
	}
	gids, loads := byLoad(next), loadsOf(next)
	if most, least := gids[0], gids[len(gids)-1]; loads[most] > loads[least]+1 {
		c.failAt(record.ShardBalance, because, "%s leaves %d shards on group %d and %d on group %d%s", call.What, loads[most], most, loads[least], least, step)
	}
	if moved, needed := movesBetween(old.Shards, next.Shards), movesBetween(old.Shards, call.change.after(old).Shards); moved > needed && c.frugal {
		c.failAt(record.FewestMoves, because, "%s moves %d shards, where %d would spread them as evenly%s", call.What, moved, needed, step)
	}
}
