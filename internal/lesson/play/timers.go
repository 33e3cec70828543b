package play

// parseTimers reads "timers on" or "timers off". It holds after a restart too.
func parseTimers(p *parser) action {
	manual := p.OneOf("word", "on", "off") == "off"
	return func(pl *player) {
		pl.design.Options.Raft.ManualElections = manual
		for _, s := range pl.up() {
			s.kv.Raft().SetManualElections(manual)
		}
	}
}
