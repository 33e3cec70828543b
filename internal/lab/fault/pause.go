package fault

import (
	"errors"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

func init() {
	verbs["freeze"] = func(r *reader) Move { return Freeze{r.server()} }
	verbs["pause"] = func(r *reader) Move { return Pause{r.server()} }
	verbs["resume"] = func(r *reader) Move { return Resume{r.server()} }
}

// Freeze stops a server and its clock, and has the messages to it wait.
type Freeze struct{ Server string }

func (m Freeze) String() string { return "freeze " + m.Server }

func (m Freeze) obstacle(p *Player) error {
	if err := p.awake(m.Server); err != nil || p.cluster.Server(m.Server).Clock() != nil {
		return err
	}
	return Pause(m).obstacle(p)
}

func (m Freeze) play(p *Player) {
	server := p.cluster.Server(m.Server)
	if clock := server.Clock(); clock != nil {
		clock.Freeze()
		p.thaw[m.Server] = clock.Resume
	} else {
		p.thaw[m.Server] = server.Pause(true)
	}
	p.frozen[m.Server] = nil
	p.cluster.Emit(record.Event{Kind: record.Freeze, Node: m.Server})
}

// Pause is [Freeze] with the clock running on, as when a process is swapped out.
type Pause struct{ Server string }

func (m Pause) String() string { return "pause " + m.Server }

func (m Pause) obstacle(p *Player) error {
	if !sim.Exact() {
		return errors.New("only code that runs in a worker can be paused; freeze stops the reference")
	}
	return p.awake(m.Server)
}

func (m Pause) play(p *Player) {
	p.thaw[m.Server], p.frozen[m.Server] = p.cluster.Server(m.Server).Pause(false), nil
	p.cluster.Emit(record.Event{Kind: record.Freeze, Node: m.Server, Text: "while its clock runs on"})
}

// Resume ends a [Freeze] or a [Pause].
type Resume struct{ Server string }

func (m Resume) String() string { return "resume " + m.Server }

func (m Resume) obstacle(p *Player) error {
	if !p.Frozen(m.Server) {
		return fmt.Errorf("%s is not frozen", m.Server)
	}
	return p.running(m.Server)
}

func (m Resume) play(p *Player) {
	p.cluster.Emit(record.Event{Kind: record.Resume, Node: m.Server})
	p.thaw[m.Server]()
	p.net.Release(p.frozen[m.Server]...)
	delete(p.frozen, m.Server)
}

// awake is the obstacle to a move that needs a server to be up, and not frozen.
func (p *Player) awake(server string) error {
	if p.Frozen(server) {
		return fmt.Errorf("%s is frozen", server)
	}
	return p.running(server)
}

// Frozen reports whether a server is frozen.
func (p *Player) Frozen(server string) bool {
	_, frozen := p.frozen[server]
	return frozen
}

func (p *Player) keepForFrozen(packet *labrpc.Packet) bool {
	waiting, frozen := p.frozen[packet.To]
	if frozen && !slices.Contains(waiting, packet) {
		p.frozen[packet.To] = append(waiting, packet)
	}
	return frozen
}
