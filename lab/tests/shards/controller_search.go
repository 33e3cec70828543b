package shards

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/script"
)

func searchController(search *drive.Search) {
	onController(func(c *controller) {
		s := &controllerSearch{Search: search, controller: c, latest: c.latest(), changing: map[*admin]change{}}
		s.admins = []*admin{c.newAdmin(), c.newAdmin(), c.newAdmin()}
		search.Follow(s)
	})(search.Run)
}

// controllerSearch is a search of the controller. The first two of its admins are p and q.
type controllerSearch struct {
	*drive.Search
	controller *controller
	admins     []*admin
	// latest is the newest configuration that an admin has seen.
	latest lab.ShardConfig
	// changing has the changes that may not be in it yet.
	changing map[*admin]change
	answers  int
}

func (a *admin) isBusy() bool { return a.open != nil && !a.open.Done }

func (s *controllerSearch) Take(step script.SearchStep) {
	switch a := &s.admins[drive.RoleOf(step)]; step.Verb {
	case script.Ask:
		s.ask(*a, step.How, step.Count)
	case script.Finish:
		s.Wait(drive.Timeout, func() bool { return !(*a).isBusy() })
	case script.Disturb:
		s.Disturb((*a).Client, step.How)
	case script.Replace:
		if !(*a).isBusy() {
			*a = s.controller.newAdmin()
		}
	default:
	}
}

// ask leaves out a call for which the course does not say what must happen, such as a Join of a group that is in.
func (s *controllerSearch) ask(a *admin, call string, numbers ...int) {
	isIn := func(gid int) bool { return s.latest.Groups[gid] != nil }
	switch n := numbers[0]; {
	case a.isBusy():
	case call == "query" && n > s.latest.Num:
		s.query(a, farAhead)
	case call == "query":
		s.query(a, n)
	case call == "toggle" && isIn(n):
		s.ask(a, "leave", n)
	case call == "toggle":
		s.ask(a, "join", n)
	case call == "move":
		if wanted, isPossible := movingOn(s.latest, n); isPossible && len(s.changing) == 0 {
			s.change(a, wanted)
		}
	default:
		gids := slices.DeleteFunc(numbers, func(gid int) bool { return gid == 0 || isIn(gid) == (call == "join") || s.isInDoubt(gid) })
		if len(gids) > 0 && call == "join" {
			s.change(a, joining(gids...))
		} else if len(gids) > 0 {
			s.change(a, leaving(gids...))
		}
	}
}

// isInDoubt reports whether a change of this group could clash with one that is under way.
func (s *controllerSearch) isInDoubt(gid int) bool {
	for _, open := range s.changing {
		if open.isMove() || open.join[gid] != nil || slices.Contains(open.leave, gid) {
			return true
		}
	}
	return false
}

func (s *controllerSearch) change(a *admin, wanted change) {
	s.changing[a] = wanted
	a.start(wanted, func() { s.query(a, -1) })
}

func (s *controllerSearch) query(a *admin, num int) {
	a.ask(num, func() {
		if got := *a.open.config; got.Num > s.latest.Num {
			s.latest = got
		}
		delete(s.changing, a)
		s.answers++
	})
}

func (s *controllerSearch) Offer(dice *rand.Rand) {
	const groups, atOnce = 14, 3
	a, call := choice.Pick(dice, s.admins...), choice.Pick(dice, "join", "leave", "move", "query", "query")
	if call == "query" {
		s.ask(a, call, choice.Pick(dice, -1, dice.IntN(s.latest.Num+2)))
	} else {
		s.ask(a, call, dice.Perm(groups)[:1+dice.IntN(atOnce)]...)
	}
}

func (s *controllerSearch) Done() int { return s.answers }

func (s *controllerSearch) Situation() string {
	return fmt.Sprint(min(len(s.latest.Groups), 2), len(s.changing), s.admins[0].isBusy(), s.admins[1].isBusy())
}

// Prove has a new client, which reaches only the group, read the latest configurations.
func (s *controllerSearch) Prove(group []*lab.Server) {
	const reread = 4
	s.Elected(group...)
	a := s.controller.newAdmin()
	s.CutOff(a.Client, s.Except(group...))
	for latest, n := a.query(-1, group...).Num, 1; n <= min(reread, latest); n++ {
		a.query(latest-n, group...)
	}
}

func (s *controllerSearch) Finish() {
	s.Elected()
	for _, a := range s.admins {
		s.controller.awaitIdle(a, a.isBusy)
	}
	s.controller.audit()
}
