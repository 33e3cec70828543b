package fault

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab/record"
)

func init() { verbs["clock"] = readClockRate }

// The bounds on a clock's rate.
const (
	slowestClock = 0.01
	fastestClock = 10
)

// ClockRate makes a server's clock run at Rate times the true speed. The clock
// is the machine's, so a restart does not put it right.
type ClockRate struct {
	Server string
	Rate   float64
}

func readClockRate(r *reader) Move {
	m := ClockRate{Server: r.server()}
	text, _ := r.Word("rate")
	var err error
	if m.Rate, err = strconv.ParseFloat(text, 64); err != nil || !(m.Rate >= slowestClock && m.Rate <= fastestClock) {
		r.Failf("the rate must be from %v to %v, written like 0.5, not %q", slowestClock, fastestClock, text)
	}
	return m
}

func (m ClockRate) String() string {
	return words("clock", m.Server, strconv.FormatFloat(m.Rate, 'g', -1, 64))
}

func (m ClockRate) obstacle(p *Player) error {
	err := p.running(m.Server)
	if err == nil && p.cluster.Server(m.Server).Clock() == nil {
		return fmt.Errorf("%s offers no way to set its clock", m.Server)
	}
	return err
}

func (m ClockRate) play(p *Player) {
	p.rates[m.Server] = m.Rate
	p.setClock(m.Server)
	p.cluster.Emit(record.Event{Kind: record.Note, Text: fmt.Sprintf("the clock of %s runs at %v times the true speed", m.Server, m.Rate)})
}

func (p *Player) setClock(name string) {
	if rate, set := p.rates[name]; set && p.cluster.Process(name).Up() {
		p.cluster.Server(name).Clock().SetClockRate(rate)
	}
}

// setRate takes a rate from -1, the slowest allowed, to 1, the fastest. It rounds
// towards the true speed, to stay within those.
func (m *Mixer) setRate(server string, scale float64) {
	rate := math.Pow(m.Skew, scale/2)
	m.Try(ClockRate{server, (100 + math.Trunc(100*(rate-1))) / 100})
}

func (m *Mixer) skewClock(dice *rand.Rand) {
	m.setRate(m.victim(dice), choice.Pick(dice, -1, 1, 2*dice.Float64()-1))
}

// slowLeader cuts the leader off for a while, with the slowest clock.
func (m *Mixer) slowLeader(dice *rand.Rand) {
	if leader, _ := m.leader(); leader != "" {
		m.setRate(leader, -1)
		m.cutLeader(dice)
		m.advance(choice.UpTo(dice, longestHold))
	}
}
