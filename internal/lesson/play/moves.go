package play

import (
	"slices"
	"strconv"

	"github.com/raftlab/raftlab/lab"
)

// waitingVerbs begin the moves that only prepare what is to come, so that
// nothing needs to settle after them.
var waitingVerbs = []string{"lose", "hold", "duplicate", "copy", "freeze"}

// parseMove reads a line of the vocabulary that scripts share with scenarios.
func parseMove(p *parser, verb string) action {
	if _, err := strconv.Atoi(p.Peek(0)); err == nil && slices.Contains(waitingVerbs, verb) && verb != "freeze" {
		p.needVersion2(verb + " NUMBER")
	}
	p.refuseWithGroups(verb == "members" || verb == "transfer", strconv.Quote(verb))
	move := lab.ReadMove(verb, p.Line, p.serverNames(), slices.Concat(p.clients, p.script.administrators()))
	p.script.wipes = p.script.wipes || verb == "wipe"
	return func(pl *player) {
		err := pl.Moves().Play(move)
		pl.require(err == nil, "%v", err)
		pl.Moves().HoldForFrozen()
		for len(pl.interceptLines) < len(pl.Moves().Interceptions()) {
			pl.interceptLines = append(pl.interceptLines, pl.line)
		}
		if !slices.Contains(waitingVerbs, verb) {
			pl.settle()
		}
	}
}

// intercepting reports whether any message may yet be lost or held by a line of the script.
func (pl *player) intercepting() bool {
	for _, interception := range pl.Moves().Interceptions() {
		if !interception.Ended {
			return true
		}
	}
	return false
}
