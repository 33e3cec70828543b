// Package controller is the state machine that assigns shards to groups. Like
// package machine it is pure: replicas that apply the same log hold the same [State].
//
//	commands.go  what it can be asked
//	change.go    how one configuration follows from the last
//	ledger.go    what it knows of how far the shards have come
package controller

import (
	"maps"
	"slices"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// State is all that the controller replicates.
type State struct {
	Applied  int
	Configs  []shardapi.Config // by number, from 0
	Ledger   Ledger
	Sessions map[kvapi.SessionID]Session
	LastID   kvapi.SessionID
}

// Session is an admin's last completed request. It is a serial session of
// package kvapi that never ends.
type Session struct {
	Highest int64
	Code    kvapi.Code // the saved result: OK or KeepsShards
}

// Latest returns the latest configuration.
func (s *State) Latest() shardapi.Config { return s.Configs[len(s.Configs)-1] }

// Order lists the groups. Where a rebalance has a choice, the earlier wins.
type Order func(groups map[int][]string) []int

// ByGID sorts, because each replica would range over the map in another order.
func ByGID(groups map[int][]string) []int { return slices.Sorted(maps.Keys(groups)) }

// Machine is one replica. It is not safe for concurrent use.
type Machine struct {
	state *State
	order Order
}

// New returns a replica that has applied nothing. Every replica must use the same order.
func New(order Order) *Machine {
	return &Machine{state: &State{Configs: []shardapi.Config{{}}, Sessions: map[kvapi.SessionID]Session{}}, order: order}
}

// State returns the replica's own state, not a copy.
func (m *Machine) State() *State { return m.state }

// Apply runs the entry at index. A no-op comes as nil.
func (m *Machine) Apply(index int, command Command) Answer {
	m.state.Applied = index
	switch command := command.(type) {
	case Register:
		m.state.LastID++
		m.state.Sessions[m.state.LastID] = Session{}
		return Answer{Code: kvapi.OK, Session: m.state.LastID}
	case Request:
		return Answer{Code: m.runOnce(command)}
	case Report:
		m.state.Ledger.record(command)
		return Answer{Code: kvapi.OK, Ledger: m.state.Ledger}
	default:
		return m.Query(command)
	}
}

// Query answers a command that changes nothing. Whether this replica's state is
// recent enough is for the caller to establish.
func (m *Machine) Query(command Command) Answer {
	switch query := command.(type) {
	case ReadConfig:
		if query.Num < 0 || query.Num >= len(m.state.Configs) {
			return Answer{Code: kvapi.OK, Config: m.state.Latest()}
		}
		return Answer{Code: kvapi.OK, Config: m.state.Configs[query.Num]}
	case ReadLedger:
		return Answer{Code: kvapi.OK, Ledger: m.state.Ledger}
	case MayStop:
		return Answer{Code: kvapi.OK, MayStop: !m.state.needs(query.GID)}
	default:
		return Answer{Code: kvapi.Malformed}
	}
}

// runOnce lets a request make one configuration, however often it reaches the log.
func (m *Machine) runOnce(request Request) kvapi.Code {
	session, live := m.state.Sessions[request.Session]
	switch q, h := request.Seq, session.Highest; {
	case q < 1 || request.Change.Validate() != nil:
		return kvapi.Malformed
	case !live:
		return kvapi.SessionExpired
	case q < h:
		return kvapi.ResultForgotten
	case q == h:
		return session.Code
	case q > h+1:
		return kvapi.SequenceGap
	}
	code := m.run(request)
	m.state.Sessions[request.Session] = Session{Highest: request.Seq, Code: code}
	return code
}

func (m *Machine) run(request Request) kvapi.Code {
	if !request.Forced && request.Change.strands(m.state.Configs) {
		return KeepsShards
	}
	next := request.Change.after(m.state.Latest(), m.order)
	m.state.Configs = append(m.state.Configs, next)
	return kvapi.OK
}
