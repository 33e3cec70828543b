package labrpc

import (
	"fmt"
	"reflect"
)

// ClientEnd is the caller's end of a connection to one server.
type ClientEnd struct {
	net *Network

	// Guarded by net.mu.
	link    Link
	enabled bool
	hungUp  bool
}

// call is one Call that waits for its answer.
type call struct {
	end      *ClientEnd
	answer   chan answer
	answered bool // guarded by the network's lock
}

// answer is a reply, a mistake of the caller's, or neither: no reply came.
type answer struct {
	reply   *Packet
	mistake error
}

// Call runs the handler named "Type.Method" on the server and waits for it.
//
// True means that reply holds the answer. It is decoded as gob does it: a zero
// field in the answer does not overwrite what reply held before.
//
// False means only that no answer came. The handler may have run, or may yet.
//
// Call has no timeout: it returns unless the handler never does and the link
// stays up. Calls may overtake each other. Call panics if the server has no
// such handler or the message cannot be encoded, as no retry could mend that.
func (e *ClientEnd) Call(method string, args, reply any) bool {
	growStack()
	n := e.net
	body, err := n.codec.seal(reflect.ValueOf(args))
	if err != nil {
		panic(fmt.Errorf("labrpc: cannot send the arguments of %s: %w", method, err))
	}
	c := &call{end: e, answer: make(chan answer, 1)}
	n.postRequest(&Packet{Method: method, body: body, call: c})

	select {
	case <-n.closed:
		return false
	case got := <-c.answer:
		err = got.mistake
		if got.reply != nil {
			err = n.codec.open(got.reply.body, reply)
		}
		if err != nil {
			panic(fmt.Errorf("labrpc: %s: %w", method, err))
		}
		return got.reply != nil
	}
}

// Dial returns a working end on which from can call the server named to.
func (n *Network) Dial(from, to string) *ClientEnd {
	return &ClientEnd{net: n, link: Link{From: from, To: to}, enabled: true}
}

// HangUp silences the ends of a process that has crashed. What it had sent is
// still on its way, but its calls, waiting or new, block until [Network.Cleanup].
// If they failed instead, a retry loop that outlives the crash would spin.
func (n *Network) HangUp(ends ...*ClientEnd) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, end := range ends {
		end.hungUp = true
	}
}

// MakeEnd returns an end that needs [Network.Connect] and [Network.Enable]
// before it works. Its name is the From of its [Link]. It panics if the name
// is taken.
func (n *Network) MakeEnd(name any) *ClientEnd {
	n.mu.Lock()
	defer n.mu.Unlock()
	from := fmt.Sprint(name)
	if n.ends[from] != nil {
		panic("labrpc: there is already an end named " + from)
	}
	n.ends[from] = &ClientEnd{net: n, link: Link{From: from}}
	return n.ends[from]
}

// Connect points the named end at the named server.
func (n *Network) Connect(end, server any) {
	n.changeEnd(end, func(e *ClientEnd) { e.link.To = fmt.Sprint(server) })
}

// Enable brings the named end up or down.
func (n *Network) Enable(end any, enabled bool) {
	n.changeEnd(end, func(e *ClientEnd) { e.enabled = enabled })
}

// DeleteEnd takes the named end down for good, and frees its name.
func (n *Network) DeleteEnd(end any) {
	n.changeEnd(end, func(e *ClientEnd) {
		e.enabled = false
		delete(n.ends, e.link.From)
	})
}

func (n *Network) changeEnd(name any, change func(*ClientEnd)) {
	n.rewire(func() {
		end := n.ends[fmt.Sprint(name)]
		if end == nil {
			panic(fmt.Sprintf("labrpc: there is no end named %v", name))
		}
		change(end)
	})
}
