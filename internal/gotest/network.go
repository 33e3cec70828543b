package gotest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab/record"
)

// network turns what was tapped into events. The course's network names its ends at
// random and tells no message's fate, so it first reads the whole run to learn those.
type network struct {
	tapped  []tapped
	servers []string          // the tester's names, in the order of their first start
	names   map[string]string // of the servers in the record, by the tester's
	ofEnd   map[string]*end
	ends    []*end
	owner   map[string]string // of a family
	callOf  map[int]*call     // by a place in tapped

	up       map[string]bool
	cuts     []record.Link
	messages int
	all      []record.Event
}

type end struct {
	record.Link
	enabled bool
	// starts counts those of its holder since it was made. The first is the one that it was made for.
	starts int
}

type call struct {
	end            *end
	request, reply record.Message
	// These are as they stand at the end of the run.
	handled, returned, ok bool
}

func newNetwork(all []tapped) *network {
	n := &network{tapped: all, names: map[string]string{}, ofEnd: map[string]*end{}, owner: map[string]string{}, callOf: map[int]*call{}, up: map[string]bool{}}
	n.nameServers()
	n.followCalls()
	n.findHolders()
	return n
}

// nameServers keeps the tester's numbers, which the student's prints use too. A lone group is n0, n1, and so on.
func (n *network) nameServers() {
	for _, t := range n.tapped {
		if t.Did == "add" && !slices.Contains(n.servers, t.Server) {
			n.servers = append(n.servers, t.Server)
		}
	}
	lone := len(groupsOf(n.servers)) == 1
	for _, server := range n.servers {
		n.names[server] = server
		if number := server[len(strings.TrimRight(server, "0123456789")):]; lone && number != "" {
			n.names[server] = "n" + number
		}
	}
}

func (n *network) name(server string) string { return cmp.Or(n.names[server], server) }

func (n *network) followCalls() {
	open := map[string]*call{}
	for i, t := range n.tapped {
		c := open[t.Call]
		switch {
		case t.Did == "add":
			n.owner[t.family] = n.name(t.Server)
		case t.Did == "connect":
			n.ofEnd[t.End] = &end{Link: record.Link{To: n.name(t.Server)}}
		case t.Did == "send" && n.ofEnd[t.End] != nil:
			c = &call{end: n.ofEnd[t.End]}
			open[t.Call] = c
		case c == nil:
		case t.Did == "handle":
			c.handled, n.owner[t.family] = true, c.end.To
		case t.Did == "return":
			c.ok, c.returned = t.OK, true
		}
		n.callOf[i] = c
	}
	delete(n.owner, "")
}

// findHolders gives an end to the server whose goroutines call on it. Any other is a
// client's. Ends are one client's if a goroutine calls on both, or has others do so once.
func (n *network) findHolders() {
	calls := map[uint64]int{}
	for i, t := range n.tapped {
		if c := n.callOf[i]; c != nil && t.Did == "send" {
			calls[t.Goroutine]++
			c.end.From = cmp.Or(c.end.From, n.owner[t.family])
		}
	}
	clientOf, clients := map[uint64]string{}, 0
	for i, t := range n.tapped {
		if c := n.callOf[i]; c != nil && t.Did == "send" && c.end.From == "" {
			caller := t.Goroutine
			if calls[caller] == 1 {
				caller = t.Creator
			}
			if clientOf[caller] == "" {
				clients++
				clientOf[caller] = fmt.Sprint("c", clients)
			}
			c.end.From = clientOf[caller]
		}
	}
}

func (n *network) events() []record.Event {
	for _, group := range groupsOf(n.servers) {
		for i, server := range group {
			group[i] = n.name(server)
		}
		n.all = append(n.all, record.Event{Kind: record.Group, Members: group})
	}
	first := len(n.tapped) - maxTapped
	for i, t := range n.tapped {
		if i == first && i > 0 {
			n.emit(t, record.Event{Kind: record.Note, Text: "the run is long, so the messages and prints before this point are left out"})
		}
		switch c := n.callOf[i]; {
		case t.Did == "add", t.Did == "delete":
			n.changeServer(t)
		case t.Did == "connect":
			n.ends = append(n.ends, n.ofEnd[t.End])
		case t.Did == "enable" && n.ofEnd[t.End] != nil:
			n.ofEnd[t.End].enabled = t.OK
		case i < first:
		case t.Did == "print":
			n.emit(t, record.Event{Kind: record.Log, Node: n.owner[t.family], Text: t.text})
		case c != nil && (t.Did == "send" && n.isAlive(c.end) || c.request.ID != 0):
			n.carry(t, c)
		}
		if t.Did == "enable" && (i+1 == len(n.tapped) || n.tapped[i+1].Did != "enable") {
			n.noteCuts(t)
		}
	}
	return n.all
}

func (n *network) emit(t tapped, e record.Event) {
	e.At = t.at
	n.all = append(n.all, e)
}

func (n *network) changeServer(t tapped) {
	server := n.name(t.Server)
	up, known := n.up[server]
	if up {
		n.emit(t, record.Event{Kind: record.Crash, Node: server})
		n.up[server] = false
	}
	if t.Did == "delete" {
		return
	}
	kind := record.Boot
	if known {
		kind = record.Restart
	}
	n.emit(t, record.Event{Kind: kind, Node: server})
	n.up[server] = true
	for _, e := range n.ends {
		if e.From == server {
			e.starts++
		}
	}
}

// isAlive is false of an end whose holder has crashed. Its goroutines may go on, but reach nobody.
func (n *network) isAlive(e *end) bool { return e.starts == 0 || e.starts == 1 && n.up[e.From] }

// noteCuts tells which links between running servers are down, if that has changed.
func (n *network) noteCuts(t tapped) {
	var cuts []record.Link
	for _, e := range n.ends {
		if !e.enabled && e.starts > 0 && n.isAlive(e) && n.up[e.To] && e.From != e.To {
			cuts = append(cuts, e.Link)
		}
	}
	slices.SortFunc(cuts, func(a, b record.Link) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	if cuts = slices.Compact(cuts); !slices.Equal(cuts, n.cuts) {
		n.cuts = cuts
		n.emit(t, record.Event{Kind: record.Partition, Cuts: cuts, Text: record.DescribeCuts(cuts)})
	}
}

// carry shows a loss at once, although the caller may wait seconds to hear of it.
func (n *network) carry(t tapped, c *call) {
	out := func(kind record.Kind, m record.Message, why string) {
		e := record.Event{Kind: kind, Node: c.end.From, Peer: c.end.To, Message: m, Text: why}
		if m.ReplyTo != 0 {
			e.Node, e.Peer = e.Peer, e.Node
		}
		if kind == record.Sent {
			e.Message.Body = cmp.Or(t.Body, &record.Value{})
		}
		n.emit(t, e)
	}
	switch {
	case t.Did == "send":
		n.messages++
		c.request = record.Message{ID: n.messages, Method: t.Method}
		if out(record.Sent, c.request, ""); !c.handled && (c.returned || !c.end.enabled) {
			out(record.Lost, c.request, n.whyLost(c))
		}
	case t.Did == "handle":
		out(record.Delivered, c.request, "")
	case t.Did == "answer" && (c.ok || n.up[c.end.To]):
		n.messages++
		c.reply = record.Message{ID: n.messages, Method: c.request.Method, ReplyTo: c.request.ID}
		if out(record.Sent, c.reply, ""); c.returned && !c.ok {
			out(record.Lost, c.reply, n.whyLost(c))
		}
	case t.Did == "return" && c.ok:
		out(record.Delivered, c.reply, "")
	}
}

func (n *network) whyLost(c *call) string {
	switch {
	case !n.up[c.end.To]:
		return c.end.To + " is down"
	case !c.end.enabled:
		return "the link is cut"
	default:
		return record.Dropped
	}
}
