package lab

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/internal/lab/message"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// overdue is how old an operation is before the replies to its attempts are
// read. Few are ever as old, so a run that passes pays next to nothing.
const overdue = 5 * time.Second

// attempts is what has come of the RPCs of a client's latest operation.
type attempts struct {
	what           fmt.Stringer
	op             int // 0 if the history has none
	call, lastSent record.Clue
	lastTo         string
	// open is the requests that a server has been handed and has not answered, by their IDs.
	open    map[int]openAttempt
	replies map[string]*replies // by server
}

type openAttempt struct {
	arrival        record.Clue
	server, method string
}

// replies is what one server has answered since the operation was overdue.
type replies struct {
	since           time.Duration
	last            record.Clue
	method, content string         // of the last
	times           map[string]int // by content
}

func newAttempts(call record.Clue, what fmt.Stringer) *attempts {
	return &attempts{what: what, call: call, open: map[int]openAttempt{}, replies: map[string]*replies{}}
}

// observePacket takes what befell a packet that is from the client, or for it.
func (cl *Client) observePacket(e labrpc.Event, clue record.Clue) {
	p, a := e.Packet, cl.attempts
	if cl.OnPacket != nil && (e.Kind == labrpc.Sent || e.Kind == labrpc.Duplicated) {
		cl.OnPacket(p, clue)
	}
	switch {
	case a == nil:
	case e.Kind == labrpc.Sent && !p.IsReply():
		a.lastSent, a.lastTo = clue, p.To
	case e.Kind == labrpc.Delivered && !p.IsReply():
		a.open[p.ID] = openAttempt{clue, p.To, p.Method}
	case e.Kind == labrpc.Sent:
		if delete(a.open, p.ReplyTo); clue.At-a.call.At > overdue {
			if a.replies[p.From] == nil {
				a.replies[p.From] = &replies{since: clue.At, times: map[string]int{}}
			}
			r := a.replies[p.From]
			r.last, r.method, r.content = clue, p.Method, message.Copy(reflect.ValueOf(p.Body())).String()
			r.times[r.content]++
		}
	}
}

// Unanswered is [Watch.Stalled] for a client's latest operation. It begins with
// what each server made of the client's attempts.
func (w Watch) Unanswered(op *Operation) *record.Check { return w.Unfinished(op.Client) }

// Unfinished is [Watch.Unanswered] for whatever the client has last begun.
func (w Watch) Unfinished(cl *Client) *record.Check {
	a := cl.attempts
	call := a.call
	call.Text = fmt.Sprintf("%s calls %v", cl.Name, a.what)
	var seen []record.Remark
	evidence := []record.Clue{call}

	// The leader comes first, as the others rightly refuse.
	leader := w.cluster.Leader(w.group...)
	servers := slices.DeleteFunc(slices.Clone(w.group), func(s *Server) bool { return s == leader })
	if leader != nil {
		servers = slices.Insert(servers, 0, leader)
	}
	for _, s := range servers {
		if line, clue := a.tell(cl.Name, s, w.cluster.Now()); line != "" {
			if seen = append(seen, record.Remark{Text: line}); len(seen) == 1 || s == leader {
				evidence = append(evidence, clue)
			}
		} else if s == leader && a.lastSent.At-call.At > overdue {
			seen = append(seen, remark("no attempt has reached %s, which leads, since %s", s.Name, record.Clock(call.At+overdue)))
		}
	}
	for _, g := range w.cluster.groups { // it may be held up by another group
		if s := w.cluster.Leader(g.Servers...); s != nil && len(g.Servers) > 0 && !slices.Contains(w.group, s) {
			if line, _ := a.tell(cl.Name, s, w.cluster.Now()); line != "" {
				seen = append(seen, record.Remark{Text: line})
			}
		}
	}
	if s := w.cluster.Server(a.lastTo); s != nil && !s.Up() && !slices.Contains(w.group, s) {
		seen = append(seen, remark("its last attempt went to %s, which is down and is not needed", s.Name))
		seen = append(seen, w.cluster.blockedGoroutines(cl.owner)...)
	}
	if last := max(a.lastSent.At, call.At); w.cluster.Now()-last > overdue {
		seen = append(seen, remark("%s has sent nothing since %s", cl.Name, record.Clock(last)))
		seen = append(seen, w.cluster.blockedGoroutines(cl.owner)...)
	}

	stall := w.stalled(fmt.Sprintf("%s got no answer to %v", cl.Name, a.what), seen)
	if stall.Rule == record.Liveness {
		stall.Evidence = check.InOrder(append(evidence, w.cluster.landmarks.Latest(3, 0, stall.Nodes...)...))
		stall.Nodes, stall.Op = append(stall.Nodes, cl.Name), a.op
	}
	return stall
}

func remark(format string, args ...any) record.Remark {
	return record.Remark{Text: fmt.Sprintf(format, args...)}
}

// tell gives the oldest request that a server has left open since its last reply, or else that reply.
func (a *attempts) tell(client string, s *Server, now time.Duration) (line string, clue record.Clue) {
	name := s.Name
	if s.Leads() {
		name += ", which leads,"
	}
	short := func(method string) string { return method[strings.LastIndex(method, ".")+1:] }

	r := a.replies[s.Name]
	for _, id := range slices.Sorted(maps.Keys(a.open)) {
		if open := a.open[id]; open.server == s.Name && (r == nil || open.arrival.Seq > r.last.Seq && now-open.arrival.At > overdue) {
			open.arrival.Text = fmt.Sprintf("%s from %s reaches %s", short(open.method), client, s.Name)
			return fmt.Sprintf("%s has not answered the %s that reached it at %s", name, short(open.method), record.Clock(open.arrival.At)), open.arrival
		}
	}
	if r == nil {
		return "", clue
	}
	total := 0
	for _, times := range r.times {
		total += times
	}
	content := cmp.Or(r.content, "an empty reply")
	clue = r.last
	clue.Text = fmt.Sprintf("%s answers %s from %s with %s", s.Name, short(r.method), client, content)
	switch answered := name + " has answered " + short(r.method); {
	case total == 1:
		return fmt.Sprintf("%s at %s with %s", answered, record.Clock(r.since), content), clue
	case len(r.times) == 1:
		return fmt.Sprintf("%s %d times since %s with %s", answered, total, record.Clock(r.since), content), clue
	default:
		return fmt.Sprintf("%s %d times since %s, the last with %s", answered, total, record.Clock(r.since), content), clue
	}
}
