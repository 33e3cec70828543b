package diagnose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// explainers has the rules of the single server, the lock, the controller and
// sharded KV. Each says what was wrong, so what is left is to find the code.
var explainers = map[record.Rule]func(*judge, Run) *wrongStep{
	record.MemoryBudget:         (*judge).memoryKept,
	record.AppendResult:         (*judge).wrongOldValue,
	record.ErrMaybe:             byClient("decides what a Put returns", newTopic(`maybe|errversion|retr|resen|first|attempt`)),
	record.MutualExclusion:      (*judge).secondHolder,
	record.ConfigurationHistory: byController("makes a configuration, and answers a query", newTopic(`range .*(group|gid|map|shards)|groups|copy|clone|sort`)),
	record.ConfigurationChange:  byController("decides whether a change takes effect, and what it does", newTopic(`dup|seq|last|request\w*id|client|groups|shards\[|num\b`)),
	record.ShardBalance:         byController("spreads the shards", aboutBalance),
	record.FewestMoves:          byController("spreads the shards", aboutBalance),
	record.ShardOwnership:       byGroups("decides whether a shard is served", aboutOwning),
	record.ShardAvailability:    byGroups("decides whether a shard is served", aboutOwning),
	record.ShardDeletion:        byGroups("hands shards over, and should then delete them", newTopic(`delet|gc\b|garbage|remove|clear|clean`)),
}

var (
	aboutBalance = newTopic(`balanc|shards\[|max|min|most|least|avg|average|target|len\(`)
	aboutOwning  = newTopic(`wronggroup|wrong_group|serv(e|ing)|owne?[rsd]|frozen|status|\.gid`)
	// aboutExpecting is how a group tells the move that it waits for from any other.
	aboutExpecting = newTopic(`num\b|await|pulling|waiting`)
	aboutMoving    = newTopic(`shard|config|\bnum\b|\.num|migrat|pull|push|install|freeze|frozen|status`)
)

// stepsOf returns the steps, between two times, of the nodes for which wanted is true.
func (j *judge) stepsOf(wanted func(node string) bool, from, to record.Clue) (steps []*step) {
	for _, m := range j.moments {
		if s := m.step; s != nil && s.At >= from.At && s.At <= to.At && len(s.Ran) > 0 && wanted(s.Node) {
			steps = append(steps, s)
		}
	}
	return steps
}

// span returns the first and the last of a failure's evidence.
func (j *judge) span(failure *record.Check) (from, to record.Clue) {
	if n := len(failure.Evidence); n > 1 {
		return failure.Evidence[0], failure.Evidence[n-1]
	}
	return record.Clue{}, record.Clue{At: j.end}
}

// guessAmong names the code above Raft that ran in some steps, and is about a topic.
func guessAmong(steps []*step, rule, does string, about topic) *wrongStep {
	if len(steps) == 0 {
		return nil
	}
	return &wrongStep{rule: rule, at: steps[len(steps)-1], guess: true, summary: "this code " + does, blame: func(s *suspects) {
		s.only = (*function).inService
		s.ranAnywhere(steps, 1, about)
	}}
}

func (j *judge) lastStepsOf(client string) []*step {
	const enough = 40
	steps := j.stepsOf(func(node string) bool { return node == client }, record.Clue{}, record.Clue{At: j.end})
	return steps[max(0, len(steps)-enough):]
}

func byClient(does string, about topic) func(*judge, Run) *wrongStep {
	return func(j *judge, run Run) *wrongStep {
		return guessAmong(j.lastStepsOf(run.Failure.Nodes[0]), run.Failure.Name, does, about)
	}
}

// byController allows for a controller that is a library, and runs in its client.
func byController(does string, about topic) func(*judge, Run) *wrongStep {
	return func(j *judge, run Run) *wrongStep {
		failure := run.Failure
		if len(j.groups) == 0 || j.groups[0].alone {
			steps := j.stepsOf(j.isAdmin, record.Clue{}, record.Clue{At: j.end})
			return guessAmong(steps, failure.Name, "stores the configurations, and carries out a change", newTopic(`next|current|version|\.num|put\(`))
		}
		from, to := j.span(failure)
		if failure.Rule != record.ShardBalance && failure.Rule != record.FewestMoves { // the harm may have been done long before it was seen
			from, to = record.Clue{}, record.Clue{At: j.end}
		}
		steps := j.stepsOf(func(node string) bool { return j.groupOf(node) == j.groups[0] }, from, to)
		w := guessAmong(steps, failure.Name, does, about)
		if w == nil || failure.Rule == record.ConfigurationChange {
			return w
		}
		// What runs for a query too is not what makes a configuration.
		return w.also(func(s *suspects) {
			for _, write := range steps {
				if slices.ContainsFunc(write.Changes, func(c probe.Change) bool { return strings.Contains(c.Path, "Shards[") }) {
					s.ranAnywhere(write.before(), 1.6, about)
				}
			}
		})
	}
}

func byGroups(does string, about topic) func(*judge, Run) *wrongStep {
	return func(j *judge, run Run) *wrongStep {
		inGroup := func(node string) bool { return j.isMember(node) && j.groupOf(node) != j.groups[0] }
		from := record.Clue{At: j.end - lately/4}
		if run.Failure.Rule == record.ShardDeletion {
			from.At = 0
		}
		return guessAmong(j.stepsOf(inGroup, from, record.Clue{At: j.end}), run.Failure.Name, does, about)
	}
}

func (j *judge) memoryKept(run Run) *wrongStep {
	grewMost := run.Failure.Seen.Key
	steps := j.stepsOf(j.isMember, record.Clue{}, record.Clue{At: j.end})
	if grewMost == "" || len(steps) == 0 {
		return nil
	}
	field := regexp.QuoteMeta(lastName(grewMost))
	return guessAmong(steps, run.Failure.Name, "adds to "+grewMost+", which keeps too much", newTopic(field+`\b.*[^=!:]= |`+field+`\.store`))
}

func (j *judge) wrongOldValue(run Run) *wrongStep {
	return guessAmong(j.stepsOf(j.isMember, record.Clue{}, record.Clue{At: j.end}), run.Failure.Name,
		"gives the result of an Append, the first time or again", newTopic(`reply\.value|old|prev`))
}

// secondHolder blames the Acquire that returned, and then the last Release, which may have freed another's hold.
func (j *judge) secondHolder(run Run) *wrongStep {
	second := run.Failure.Nodes[len(run.Failure.Nodes)-1]
	steps := j.lastStepsOf(second)
	if len(steps) == 0 {
		return nil
	}
	inLock := func(f *function) bool { return strings.Contains(f.file, "lock") }
	return (&wrongStep{rule: run.Failure.Name, at: steps[len(steps)-1], guess: true, blame: func(s *suspects) {
		s.only = inLock
		s.lastRun(steps, 1.2, aboutAnything)
		s.ranAnywhere(j.stepsOf(func(node string) bool { return node != second }, record.Clue{}, record.Clue{At: j.end}), 1, newTopic(`release|\.put\(`))
	}}).say("this code let %s take the lock, or freed it for its holder", second)
}

// stuckClient is for a call that the history has no operation for: of a lock, or of a controller.
func (j *judge) stuckClient(client string) *wrongStep {
	steps := j.lastStepsOf(client)
	w := guessAmong(steps, "call does not return", "ran last for "+client+"'s call, which did not return", aboutAnything)
	if w == nil {
		return nil
	}
	return w.also(func(s *suspects) {
		for _, at := range steps {
			if at.sent != nil {
				s.frames(at.Stack[min(1, len(at.Stack)):], 1.1) // the loop that calls the clerk
				j.blameAttempt(s, at.sent, 0.9)
			}
		}
	})
}
