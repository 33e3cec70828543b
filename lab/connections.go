package lab

import (
	"sync"

	"github.com/raftlab/raftlab/labrpc"
)

// connections is the ends of one incarnation of a server or a client. They all
// fall silent when it crashes.
type connections struct {
	net  *labrpc.Network
	from string

	mu     sync.Mutex
	ends   map[string]*labrpc.ClientEnd // by server, as some dial anew for every call
	hungUp bool
}

func (c *connections) dial(to string) *labrpc.ClientEnd {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ends[to] != nil {
		return c.ends[to]
	}
	if c.ends == nil {
		c.ends = map[string]*labrpc.ClientEnd{}
	}
	end := c.net.Dial(c.from, to)
	if c.ends[to] = end; c.hungUp {
		c.net.HangUp(end)
	}
	return end
}

func (c *connections) dialAll(servers []*Server) []*labrpc.ClientEnd {
	ends := make([]*labrpc.ClientEnd, len(servers))
	for i, s := range servers {
		ends[i] = c.dial(s.Name)
	}
	return ends
}

func (c *connections) hangUp() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hungUp = true
	for _, end := range c.ends {
		c.net.HangUp(end)
	}
}
