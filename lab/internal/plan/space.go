package plan

import "strings"

// Space is the plans that suit one stage of the coursework.
type Space struct {
	openings
	// steps are patterns of single steps, for going on from there.
	steps []string
	// afterwards are patterns for the end of an episode. They show harm that has gone unseen so far.
	afterwards []string
	// faults is the pattern of those that an exhaustive search places, after prelude.
	faults, prelude string
}

// For returns the space of a stage that has one.
func For(stage string) (Space, bool) {
	space, found := spaces[stage]
	return space, found
}

const (
	network = `wait.beat|timeout|leader|commit wait.moment|timeout|leader|commit wait.moment|beat|term isolate.* isolate.* apart mend mend cut.*.* sever.*.* elect.*.* elect.*.* elect.*.*
		hold.*.* lose.*.* next.* exchange.* deliver.* deliver.* resend.*.* pause.* resume wake.* swap schedule.* survive.*`
	crashes         = ` restart.* restart.* crash.* crash-at.*.call|answer|before-save|after-save.*`
	snapshotCrashes = ` fill fill crash-at.*.before-snapshot|after-snapshot.0`
	commands        = ` start.*.1|2|3 start.*.1 start.*.1 start.*.* rush.* slow|stall.*`
	operations      = ` call.*.* call.*.* call.*.append call.*.get finish.* finish.* via.*.* client.*.* ask.b|c newcomer.p`

	networkFaults = "next.* isolate.*"
	allFaults     = networkFaults + " restart.*"
)

// inspections read a server that does not lead, or make it serve, or have every old request arrive again.
var inspections = []string{"", "level ask.b|c", "level elect.b.c survive.a", "level resend.a.all wait.beat resend.a.all|reversed wait.beat"}

var spaces = map[string]Space{
	"replication": {openings: replication, faults: networkFaults, steps: strings.Fields(network + commands)},
	"persistence": {openings: persistence, faults: allFaults, steps: strings.Fields(network + commands + crashes)},
	"snapshots": {
		openings: snapshots, faults: allFaults, prelude: "level start.a.3 start.a.3",
		steps: strings.Fields(network + commands + crashes + snapshotCrashes + " skip.*"),
	},
	"kv": {
		openings: kv, faults: allFaults, prelude: "level", afterwards: inspections,
		steps: strings.Fields(network + operations + crashes + " crowd|throng"),
	},
	"kv-snapshots": {
		openings: kvSnapshots, faults: allFaults, prelude: "level", afterwards: inspections,
		steps: strings.Fields(network + operations + crashes + snapshotCrashes),
	},
	"sessions": {
		openings: sessions, faults: allFaults, prelude: "level", afterwards: inspections,
		steps: strings.Fields(network + operations + crashes + " cancel.*.* cancel.*.*"),
	},
}
