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
	ends   []*labrpc.ClientEnd
	hungUp bool
}

func (c *connections) dial(to string) *labrpc.ClientEnd {
	c.mu.Lock()
	defer c.mu.Unlock()
	end := c.net.Dial(c.from, to)
	if c.ends = append(c.ends, end); c.hungUp {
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
	c.net.HangUp(c.ends...)
}
