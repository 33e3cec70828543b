package drive

import (
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/script"
	lin "github.com/raftlab/raftlab/linearizability"
)

// A store with versions has no Append, and its Put must name the version that
// it replaces. So the lab keeps track of each key, and an append puts the longer value.

// versionedKey is what a script's clients have learned of a key.
type versionedKey struct {
	value   string
	version uint64
	// unsettled is a write that may or may not have been made.
	unsettled *lab.Operation
}

func (s *steering) startVersioned(c *steeredClerk, input lin.Input) {
	if s.versions[input.Key] == nil {
		s.versions[input.Key] = new(versionedKey)
	}
	key := s.versions[input.Key]
	if input.Kind != lin.GetVersioned {
		s.settle(input.Key, key)
		if input.Kind == lin.Append {
			input.Value = key.value + input.Value
			s.Note("this store has no Append, so %s puts %q", c.Name, input.Value)
		}
		input.Kind, input.Version = lin.PutVersioned, key.version
	}
	var op *lab.Operation
	op = c.Launch(s.Context(), input, func() { key.learn(op) })
	if input.Kind == lin.PutVersioned {
		key.unsettled = op
	}
}

// settle finds out what has become of the last write to a key, before the next.
func (s *steering) settle(name string, key *versionedKey) {
	if key.unsettled != nil && key.unsettled.Returned {
		s.Note("the last write to %s may or may not have been made, so the lab reads the key", name)
		s.call(s.declare(labsClient), kvapi.Command{Op: kvapi.Get, Key: name}, "")
	}
	if key.unsettled == nil {
		return
	}
	for _, line := range s.Script.Lines {
		expect, _ := script.Unwrapped(line.Step).(script.Expect)
		if _, isAnswer := expect.Claim.(script.Got); isAnswer && line.Number > s.line.Number {
			s.unjudged[line.Number] = "two writes to one key have overlapped, and a store with versions refuses one of those"
		}
	}
}

func (k *versionedKey) learn(op *lab.Operation) {
	value, version := op.Output.Value, op.Output.Version
	switch {
	case op.Output.Outcome != lin.OK:
		return
	case op.Input.Kind == lin.GetVersioned:
	case op.Output.Refusal != "":
		return
	default:
		value, version = op.Input.Value, op.Input.Version+1
	}
	if version >= k.version {
		k.value, k.version = value, version
	}
	if k.unsettled != nil && (k.unsettled.Returned || k.version > k.unsettled.Input.Version) {
		k.unsettled = nil
	}
}
