package shards

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
)

// changes is how a search changes the configuration of a sharded store. It never waits
// for a change, so that faults and clients' operations can come in the middle of one.
type changes struct {
	*shards
	changers []*changer
	// offered has the configurations that movers have offered, and those that have been seen to win.
	offered []lab.ShardConfig
	won     map[int]lab.ShardConfig
	// recent is all the shards, those that moved last first.
	recent []int
}

// changer is a client that changes the configuration. One of admin and mover is set.
type changer struct {
	*lab.Client
	admin *admin
	mover *mover
	task  *drive.Task // the mover's latest
}

func (c *changer) isBusy() bool {
	return c.admin != nil && c.admin.isBusy() || c.task != nil && !c.task.Done
}

func newChanges(s *shards, changers int) *changes {
	c := &changes{shards: s, won: map[int]lab.ShardConfig{s.config.Num: s.config}}
	for shard := range s.keys {
		c.recent = append(c.recent, shard)
	}
	if s.mover == nil {
		a := s.controller.newAdmin()
		c.changers = []*changer{{Client: a.Client, admin: a}}
		return c
	}
	c.changers = []*changer{{Client: s.mover.Client, mover: s.mover}}
	for len(c.changers) < changers {
		c.changers = append(c.changers, c.successor())
	}
	return c
}

func (c *changes) hasRivals() bool { return len(c.changers) > 1 }

func (c *changes) by(role int) *changer { return c.changers[role%len(c.changers)] }

// busy returns a changer that has a call under way, or nil.
func (c *changes) busy() *changer {
	if i := slices.IndexFunc(c.changers, (*changer).isBusy); i >= 0 {
		return c.changers[i]
	}
	return nil
}

// changeFor returns the change that a step asks for, if that makes sense now. The last group stays.
func (c *changes) changeFor(call string, number int) (wanted change, isPossible bool) {
	if call == "move" {
		return movingOn(c.config, number)
	}
	g := c.groups[(number+len(c.groups)-1)%len(c.groups)]
	isLast := c.hasJoined(g) && len(c.config.Groups) == 1
	if call == "toggle" && isLast {
		return c.changeFor("join", number+1)
	}
	return toggling(g, c.config), call == "toggle" || call == "join" && !c.hasJoined(g) || call == "leave" && c.hasJoined(g) && !isLast
}

// ask begins a change, and does not wait.
func (c *changes) ask(role int, call string, number int) {
	by := c.by(role)
	wanted, isPossible := c.changeFor(call, number)
	switch {
	case !isPossible || by.isBusy():
	case by.admin != nil:
		c.askController(by.admin, wanted)
	default:
		c.offer(by, wanted)
	}
}

func (c *changes) askController(a *admin, wanted change) {
	a.start(wanted, func() {
		call := a.open
		a.ask(-1, func() {
			got := *a.open.config
			if !sameGroups(got, wanted.after(c.config)) || strayShard(got) >= 0 {
				c.controller.failAt(record.ConfigurationChange, []*adminCall{call, a.open}, "%s has returned, and the latest configuration is not its result\nbefore: %s\nlatest: %s", call.What, describeConfig(c.config), describeConfig(got))
			}
			c.advance(got)
		})
	})
}

// offer does as the course's tests do: it offers a configuration only if a query has just given the one before.
func (c *changes) offer(by *changer, wanted change) {
	next := wanted.after(c.config)
	c.offered = append(c.offered, next)
	by.task = by.mover.startThen(fmt.Sprintf("ChangeConfigTo(%d), a %v", next.Num, wanted), func(library lab.Mover) {
		if library.Query().Num < next.Num {
			library.ChangeConfigTo(next)
		}
	}, func(got lab.ShardConfig) {
		if !c.hasRivals() {
			c.mustBeAmong(by.task, got, next)
		}
		c.see(by.task, got)
	})
}

// replace crashes a mover that has rivals, and has a new one take over.
func (c *changes) replace(role int) {
	if c.hasRivals() {
		c.by(role).Crash()
		c.changers[role] = c.successor()
	}
}

func (c *changes) successor() *changer {
	m := c.newMover("")
	next := &changer{Client: m.Client, mover: m}
	next.task = m.startThen("InitController", lab.Mover.InitController, func(got lab.ShardConfig) { c.see(next.task, got) })
	return next
}

// see holds a mover's query to one history, in which each configuration was offered.
func (c *changes) see(t *drive.Task, got lab.ShardConfig) {
	allowed := []lab.ShardConfig{c.config}
	if winner, isKnown := c.won[got.Num]; isKnown {
		allowed[0] = winner
	} else {
		allowed = append(allowed, slices.DeleteFunc(slices.Clone(c.offered), func(offer lab.ShardConfig) bool { return offer.Num <= c.config.Num })...)
	}
	c.mustBeAmong(t, got, allowed...)
	if c.won[got.Num] = got; got.Num > c.config.Num {
		c.advance(got)
	}
}

func (c *changes) advance(next lab.ShardConfig) {
	for shard, gid := range next.Shards {
		if gid != c.config.Shards[shard] {
			c.recent = slices.Insert(slices.DeleteFunc(c.recent, func(other int) bool { return other == shard }), 0, shard)
		}
	}
	c.adopt(next)
}

// finish waits for every change. A mover that has rivals may leave its change to the next one.
func (c *changes) finish() {
	c.awaitAll()
	if c.hasRivals() {
		c.replace(0)
		c.awaitAll()
	}
}

func (c *changes) awaitAll() {
	for by := c.busy(); by != nil; by = c.busy() {
		if by.admin != nil {
			c.controller.awaitIdle(by.admin, by.isBusy)
		} else {
			c.FinishTask(by.task, running(c.owner(c.recent[0]).servers))
		}
	}
}
