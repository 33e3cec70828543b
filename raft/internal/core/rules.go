package core

// Rules are four decisions on which Raft's safety rests. Each is stated, as a
// method of [SafeRules], in the file that uses it. They are an interface so
// that a lesson can replace one and watch what goes wrong.
type Rules interface {
	// IsUpToDate compares the last entries of a candidate and a voter.
	IsUpToDate(candidate, voter EntryID) bool
	// MayCommit is asked of an entry that a majority holds.
	MayCommit(entry, current Term) bool
	// MayChangeMembers is given the term of the leader's last committed entry.
	MayChangeMembers(committed, current Term) bool
	// NeedsJoint is given how many voters a change adds and removes in all.
	NeedsJoint(changed int) bool
}

// SafeRules are Raft's own.
type SafeRules struct{}
