package controller

import (
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// Command is a [Register], a [Request] or a [Report], which go through the log,
// or one of the queries: [ReadConfig], [ReadLedger] and [MayStop].
type Command interface{ isCommand() }

// Register opens a session for an admin.
type Register struct{}

// Request is one attempt at a change. Every attempt has the same Session and Seq.
type Request struct {
	Session kvapi.SessionID
	Seq     int64 // from 1
	Change  Change
	// Forced says that the change is never refused with [KeepsShards]. Those in a
	// stored log of version 1 are forced, since a log must always give the same configurations.
	Forced bool
}

// Report is what a group tells the controller, which answers with the ledger.
// It needs no session: a second copy does no more than use up a ticket.
type Report struct {
	// Enrol asks for a new ticket, which is then the ledger's LastTicket.
	Enrol bool
	// Founder, if set, asks to start the shards in Reached.
	Founder Ticket
	Reached Progress
}

// ReadConfig asks for configuration Num, or the latest if Num is negative or beyond that.
type ReadConfig struct{ Num int }

// ReadLedger asks for the ledger.
type ReadLedger struct{}

// MayStop asks whether the store can do without the servers of a group.
type MayStop struct{ GID int }

// Answer is the result of a command. If its Code is OK, it has what was asked for.
type Answer struct {
	Code    kvapi.Code
	Session kvapi.SessionID
	Config  shardapi.Config
	Ledger  Ledger
	MayStop bool
}

// IsQuery reports whether command changes nothing.
func IsQuery(command Command) bool {
	switch command.(type) {
	case ReadConfig, ReadLedger, MayStop:
		return true
	default:
		return false
	}
}

func (Register) isCommand()   {}
func (Request) isCommand()    {}
func (Report) isCommand()     {}
func (ReadConfig) isCommand() {}
func (ReadLedger) isCommand() {}
func (MayStop) isCommand()    {}
