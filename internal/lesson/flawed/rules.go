package flawed

import (
	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/raft"
)

// raftRule replaces one of Raft's rules, and keeps the others as they are so far.
func raftRule(replace func(others raft.Rules) raft.Rules) Flaw {
	return func(d *reference.Design) {
		options := &d.Options.Raft
		if options.Rules == nil {
			options.Rules = raft.SafeRules{}
		}
		options.Rules = replace(options.Rules)
		options.NoAssertions = true // the lab's rules are to show the damage, and not a panic
	}
}

// anyLogWins votes without looking at the candidate's log.
type anyLogWins struct{ raft.Rules }

func (anyLogWins) IsUpToDate(_, _ raft.EntryID) bool { return true }

// commitByCounting commits whatever a majority holds, of any term.
type commitByCounting struct{ raft.Rules }

func (commitByCounting) MayCommit(_, _ raft.Term) bool { return true }

// directSwitch goes from any configuration to any other in one entry.
type directSwitch struct{ raft.Rules }

func (directSwitch) NeedsJoint(int) bool { return false }

// eagerChange lets a leader change the members as soon as it is elected.
type eagerChange struct{ raft.Rules }

func (eagerChange) MayChangeMembers(_, _ raft.Term) bool { return true }
