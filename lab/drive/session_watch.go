package drive

import (
	"context"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// sessionWatch holds the replies that a student's own clerks get to the session
// contract. It assumes nothing of the clerks, but reads what they send.
type sessionWatch struct {
	attempts map[int]sentAttempt // by the packet's ID
	sessions map[kvapi.SessionID]*watchedSession
}

type sentAttempt struct {
	kvapi.Request
	sent record.Clue
}

type watchedSession struct {
	client       string
	given        record.Clue // zero if no server gave it out
	serial       bool
	mayHaveEnded bool // a client has asked for that
	highest      int64
	commands     map[int64][]kvapi.Command
	done         map[int64]record.Clue // the first OK of each request
}

func newSessionWatch() sessionWatch {
	return sessionWatch{attempts: map[int]sentAttempt{}, sessions: map[kvapi.SessionID]*watchedSession{}}
}

func (w sessionWatch) session(id kvapi.SessionID) *watchedSession {
	if w.sessions[id] == nil {
		w.sessions[id] = &watchedSession{commands: map[int64][]kvapi.Command{}, done: map[int64]record.Clue{}}
	}
	return w.sessions[id]
}

func (c *Clerk) watchSessions(p *labrpc.Packet, sent record.Clue) {
	w := c.Store.sessions
	switch body := p.Body().(type) {
	case *kvapi.Request:
		w.attempts[p.ID] = sentAttempt{*body, sent}
		s := w.session(body.Session)
		s.highest = max(s.highest, body.Seq)
		s.mayHaveEnded = s.mayHaveEnded || body.Command.Op == kvapi.Close || body.Command.Op == kvapi.Expire
		if !slices.Contains(s.commands[body.Seq], body.Command) {
			s.commands[body.Seq] = append(s.commands[body.Seq], body.Command)
		}
	case *kvapi.Reply:
		attempt, known := w.attempts[p.ReplyTo]
		delete(w.attempts, p.ReplyTo)
		switch op := attempt.Command.Op; {
		case known && op == kvapi.Register && body.Code == kvapi.OK:
			c.judgeRegister(p.From, attempt, body.Session, sent)
		case known && op.IsBusiness():
			c.judgeAnswer(p.From, attempt, body.Code, sent)
		}
	}
}

func (c *Clerk) judgeRegister(server string, attempt sentAttempt, id kvapi.SessionID, sent record.Clue) {
	sent.Text = fmt.Sprintf("%s answers the register of %s with %v", server, c.Name, id)
	switch s := c.Store.sessions.session(id); {
	case id == 0:
		c.breach.CompareAndSwap(nil, c.breachOf(server, server+" answers a register with OK and no session\nno session has the id 0", sent))
	case s.client == "":
		s.client, s.given, s.serial = c.Name, sent, attempt.Window == 0
	case s.client != c.Name:
		// No clerk could tell, so this does not wait for one to give up.
		breach := c.breachOf(server, fmt.Sprintf("one session is given to two clients: %s and %s both have %v\n%s", s.client, c.Name, id, FreshID), s.given, sent)
		breach.Nodes = append(breach.Nodes, s.client)
		c.Store.Fail(breach)
	}
}

// judgeAnswer only notes a breach, as a clerk that tries again may get past it.
func (c *Clerk) judgeAnswer(server string, attempt sentAttempt, code kvapi.Code, sent record.Clue) {
	s, q := c.Store.sessions.session(attempt.Session), attempt.Seq
	_, isDone := s.done[q]
	if code == kvapi.OK && isDone || !IsFinal(code) || s.client == "" {
		return
	}
	sent.Text = fmt.Sprintf("%s answers %v with %s", server, attempt.Request, code)
	before, follows := s.done[q-1]
	if !follows {
		before = s.given
	}
	var although string
	switch {
	case code == kvapi.OK:
		s.done[q] = sent
	case code == kvapi.SessionExpired && !s.mayHaveEnded:
		although = "no client has closed that session\neither the servers have lost it, or they have expired it while it was in use"
	case code == kvapi.SequenceGap && s.serial && q == 1:
		although = "it is the session's first request\n" + RunsOnce
	case code == kvapi.SequenceGap && s.serial && follows && before.Seq < attempt.sent.Seq:
		although = fmt.Sprintf("request %d had been answered OK\na request that is answered OK has run, and the table keeps its number", q-1)
	case code == kvapi.ResultForgotten && s.serial && q == s.highest && q > 0:
		although = "no later request of that session has been sent\n" + SavedResult
	case code == kvapi.IdentityConflict && len(s.commands[q]) == 1:
		although = "no other command has been sent under that number\n" + SavedResult
	case code == kvapi.Malformed && attempt.Validate() == nil:
		although = "it passes Validate"
	}
	if although != "" {
		c.breach.CompareAndSwap(nil, c.breachOf(server, sent.Text+", although "+although, before, sent))
	}
}

// IsFinal tells the state machine's word from a server's excuse.
func IsFinal(code kvapi.Code) bool {
	return code != "" && code != kvapi.NotLeader && code != kvapi.LeadershipLost && code != kvapi.Timeout
}

// breachOf has for its evidence the replies, and what befell the cluster since the first.
func (c *Clerk) breachOf(server, detail string, replies ...record.Clue) *record.Check {
	breach := record.SessionContract.Broken([]string{server, c.Name}, "%s", detail)
	breach.Evidence = check.InOrder(append(c.Store.Landmarks(replies[0].Seq), replies...))
	return breach
}

// doOrBlame runs an operation. If the clerk panics at a reply that it should
// never have had, the failure is the server's.
func (c *Clerk) doOrBlame(ctx context.Context, input lin.Input) (output lin.Output, breach *record.Check) {
	returned := false
	defer func() {
		if returned {
			return
		}
		if breach = c.breach.Load(); breach != nil {
			breach.Add("the clerk of %s then panics: %v", c.Name, recover())
		}
	}()
	output, returned = c.Do(ctx, input), true
	return output, nil
}

// The rules of the contract, as a failure quotes them.
const (
	RunsOnce    = "the next request of a session runs, once"
	SavedResult = "a retry gets the saved result: it neither runs again nor is recomputed"
	NoEffect    = "a retry or a refused attempt changes nothing"
	FreshID     = "a session's id is never used again: not after its end, a restart or a snapshot"
)
