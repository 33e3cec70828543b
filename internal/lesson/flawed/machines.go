package flawed

import (
	"fmt"
	"maps"
	"time"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

// torn takes snapshots whose parts are not from one prefix of the log, like a
// store that flushes each part by itself.
type torn struct {
	kvraft.StateMachine
	tear   func(now, before *machine.State)
	before []byte // a snapshot from just before the latest entry
}

func snapshot(tear func(now, before *machine.State)) Flaw {
	return stateMachine(func(inner kvraft.StateMachine, _ reference.Outside) kvraft.StateMachine {
		_, empty := inner.Snapshot()
		return &torn{StateMachine: inner, tear: tear, before: empty}
	})
}

func (t *torn) Apply(index int, request kvapi.Request) kvapi.Reply {
	_, t.before = t.StateMachine.Snapshot()
	return t.StateMachine.Apply(index, request)
}

func (t *torn) Restore(data []byte) error {
	t.before = data
	return t.StateMachine.Restore(data)
}

func (t *torn) Snapshot() (index int, data []byte) {
	_, whole := t.StateMachine.Snapshot()
	now := decode(whole)
	t.tear(now.State(), decode(t.before).State())
	return now.Snapshot()
}

func decode(snapshot []byte) *machine.Machine {
	replica := machine.New(nil)
	if err := replica.Restore(snapshot); err != nil {
		panic(err) // it was encoded a moment ago
	}
	return replica
}

// localIdleLimit is how long localExpiry lets a session rest.
const localIdleLimit = 5 * time.Second

// localExpiry deletes idle sessions by this replica's own clock.
type localExpiry struct {
	kvraft.StateMachine
	lastSeen map[kvapi.SessionID]time.Time
}

func newLocalExpiry(inner kvraft.StateMachine, _ reference.Outside) kvraft.StateMachine {
	return localExpiry{inner, map[kvapi.SessionID]time.Time{}}
}

func (l localExpiry) Apply(index int, request kvapi.Request) kvapi.Reply {
	maps.DeleteFunc(l.State().Sessions, func(id kvapi.SessionID, _ *machine.Session) bool {
		seen, known := l.lastSeen[id]
		return known && time.Since(seen) > localIdleLimit
	})
	reply := l.StateMachine.Apply(index, request)
	l.lastSeen[max(request.Session, reply.Session)] = time.Now()
	return reply
}

// mailer sends an e-mail from inside the state machine whenever a value changes.
type mailer struct {
	kvraft.StateMachine
	outside reference.Outside
}

func newMailer(inner kvraft.StateMachine, outside reference.Outside) kvraft.StateMachine {
	return mailer{inner, outside}
}

func (m mailer) Apply(index int, request kvapi.Request) kvapi.Reply {
	key := request.Command.Key
	before := m.State().Data[key]
	reply := m.StateMachine.Apply(index, request)
	if m.State().Data[key] != before {
		m.outside(fmt.Sprintf("mails a receipt for %v", request.Command))
	}
	return reply
}
