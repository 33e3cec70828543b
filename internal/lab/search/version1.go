package search

import (
	"fmt"
	"strings"

	"github.com/raftlab/raftlab/lab/script"
)

// Version 1 of the memory wrote a search's steps as a plan, such as "apart,start.a.1,elect.b.c".

// planLines has the line of script for each action of a plan. $1, $2 and $3 are its words.
var planLines = map[string]string{
	"five": "", "swap": "swap companions", "level": "level", "settle": "settle", "survive": "survive without $1",
	"run": "work for $1 messages", "schedule": "schedule $1", "exchange": "exchange $1", "fill": "fill",
	"wait.moment": "wait 5ms", "wait.beat": "wait 250ms", "wait.timeout": "wait 2s", "wait.minute": "wait 1m", "wait": "wait for $1",

	"isolate": "isolate $1", "apart": "partition a | b | c", "mend": "mend", "cut": "cut $1 to $2", "sever": "cut $1 and $2", "elect": "elect $1 with $2",
	"hold.requests": "hold every call from all to $2", "hold.replies": "hold every answer from all to $2",
	"lose.requests": "lose every call from all to $2", "lose.replies": "lose every answer from all to $2",
	"next.lost": "lose next message", "next.delayed": "hold next message", "deliver": "deliver held $1", "resend": "resend to $1 $2",

	"pause": "pause $1", "freeze": "freeze $1", "resume": "resume all",
	"crash": "crash $1", "restart": "restart $1", "crash-at": "crash-at $1 $2 skip $3",

	"start": "start $2 at $1", "callers": "callers at $1",
	"slow": "slow-applies $1 20ms", "stall": "slow-applies $1 125ms", "skip": "skip-snapshot $1",

	"call": "begin $1 $2", "cancel": "cancel $1 $2", "finish": "finish $1", "via": "route $1 to $2", "client": "disturb $1 $2",
	"ask": "read at $1", "crowd": "crowd",
}

// upgrade puts a script in the place of a run's plan.
func (r *run) upgrade() error {
	if r.Plan == "" {
		return nil
	}
	stage, _, _ := strings.Cut(r.Test, "/")
	servers := map[bool]int{false: 3, true: 5}[strings.HasPrefix(r.Plan, "five")]
	text := fmt.Sprintf("version %d\ncluster %d\nstage %s\nwith search\nwith seed %d\n", script.NewestVersion, servers, stage, r.Seed)
	for step := range strings.SplitSeq(strings.ReplaceAll(r.Plan, ".sound", ".none"), ",") {
		words := append(strings.Split(step, "."), "", "", "")
		line, known := planLines[words[0]+"."+words[1]]
		if !known {
			line, known = planLines[words[0]]
		}
		if !known {
			return fmt.Errorf("there is no step %q", step)
		}
		if line != "" && (words[1] == "" || words[1] != words[2]) { // a step between a server and itself did nothing
			text += strings.NewReplacer("$1", words[1], "$2", words[2], "$3", words[3]).Replace(line) + "\n"
		}
	}
	r.Plan, r.Script = "", text
	return nil
}
