package fault

import (
	"fmt"
	"time"
)

func init() {
	verbs["slow-applies"] = func(r *reader) Move { return SlowApplies{r.server(), r.Duration("pause", 0, maxTime)} }
	verbs["skip-snapshot"] = func(r *reader) Move { return SkipSnapshot{r.server()} }
}

// bare is the obstacle to a move that needs the lab's own service, above a bare Raft.
func (p *Player) bare(server string) error {
	if err := p.running(server); err != nil || p.cluster.Server(server).IsBare() {
		return err
	}
	return fmt.Errorf("%s has a service of its own, which the lab cannot steer", server)
}

// SlowApplies makes the service of a bare Raft pause before each entry and each
// snapshot that it takes, until the server next crashes. A pause of 0 ends that.
type SlowApplies struct {
	Server string
	Pause  time.Duration
}

func (m SlowApplies) String() string { return words("slow-applies", m.Server, m.Pause.String()) }

func (m SlowApplies) obstacle(p *Player) error {
	if err := p.bare(m.Server); err != nil || m.Pause > 0 || p.slowed[m.Server] {
		return err
	}
	return fmt.Errorf("%s is not slow", m.Server)
}

func (m SlowApplies) play(p *Player) {
	p.slowed[m.Server] = m.Pause > 0
	p.cluster.Server(m.Server).SlowApplies(m.Pause)
}

// SkipSnapshot makes the service of a bare Raft leave out its next snapshot.
// Servers take theirs independently (§7), so their logs need not start at the same index.
type SkipSnapshot struct{ Server string }

func (m SkipSnapshot) String() string { return "skip-snapshot " + m.Server }

func (m SkipSnapshot) obstacle(p *Player) error { return p.bare(m.Server) }

func (m SkipSnapshot) play(p *Player) { p.cluster.Server(m.Server).SkipSnapshot() }
