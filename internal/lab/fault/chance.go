package fault

import (
	"slices"
	"strconv"
	"time"

	"github.com/raftlab/raftlab/labrpc"
)

func init() { verbs["chance"] = readChance }

// Chance sets what befalls messages at random, on the links from some names or
// from all, to some or to all. It replaces what was set for them before.
type Chance struct {
	From, To []string
	Faults   labrpc.Faults
}

// setting is one number of a [Chance]: a rate, or a time.
type setting struct {
	name string
	rate *float64
	time *time.Duration
}

func settingsOf(f *labrpc.Faults) []setting {
	hazards := func(prefix string, h *labrpc.Hazards) []setting {
		return []setting{
			{prefix + "drop", &h.Drop, nil}, {prefix + "duplicate", &h.Duplicate, nil}, {prefix + "delay", nil, &h.Delay},
			{prefix + "late", &h.Late, nil}, {prefix + "late-floor", nil, &h.LateFloor}, {prefix + "late-by", nil, &h.LateBy},
		}
	}
	return slices.Concat(hazards("call-", &f.Requests), hazards("answer-", &f.Replies),
		[]setting{{"timeout", nil, &f.Timeout}, {"batch", nil, &f.Batch}})
}

func readChance(r *reader) Move {
	var m Chance
	settings := settingsOf(&m.Faults)
	var names []string
	for _, s := range settings {
		names = append(names, s.name)
	}
	if r.Accept("from") {
		m.From = r.parties(append(names, "none", "to")...)
	}
	if r.Accept("to") {
		m.To = r.parties(append(names, "none")...)
	}
	for none := r.Accept("none"); !none && r.More(); {
		switch i := slices.Index(names, r.OneOf("setting", names...)); {
		case i < 0:
		case settings[i].rate != nil:
			*settings[i].rate = r.rate()
		default:
			*settings[i].time = r.Duration("time", 0, maxTime)
		}
	}
	return m
}

func (r *reader) rate() float64 {
	text, _ := r.Word("rate")
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || !(rate >= 0 && rate <= 1) {
		r.Failf("the rate must be from 0 to 1, written like 0.25, not %q", text)
	}
	return rate
}

func (m Chance) String() string {
	line := []string{"chance", introduced("from", m.From), introduced("to", m.To)}
	for _, s := range settingsOf(&m.Faults) {
		if s.rate != nil && *s.rate != 0 {
			line = append(line, s.name, strconv.FormatFloat(*s.rate, 'g', -1, 64))
		} else if s.time != nil && *s.time != 0 {
			line = append(line, s.name, s.time.String())
		}
	}
	if m.Faults == (labrpc.Faults{}) {
		line = append(line, "none")
	}
	return words(line...)
}

func (m Chance) play(p *Player) {
	for _, from := range orAnyone(m.From) {
		for _, to := range orAnyone(m.To) {
			p.net.SetFaults(labrpc.Link{From: from, To: to}, m.Faults)
		}
	}
}
