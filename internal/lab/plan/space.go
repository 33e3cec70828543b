package plan

import "slices"

// Space is the plans that suit one stage of the coursework. All its texts are patterns of script.
type Space struct {
	// Disks says that the stage's servers survive a restart.
	Disks bool

	openings
	// steps are single steps, for going on from an opening. One that is there twice is drawn twice as often.
	steps []string
	// afterwards are for the end of an episode. They show harm that has gone unseen so far.
	afterwards []string
	// faults are those that an exhaustive search places, after prelude.
	faults  []string
	prelude string
}

// The spaces of the stages that have a search.
var (
	Replication = Space{openings: replication, faults: networkFaults, steps: slices.Concat(network, commands)}
	Persistence = Space{Disks: true, openings: persistence, faults: allFaults, steps: slices.Concat(network, commands, crashes)}
	Snapshots   = Space{
		Disks: true, openings: snapshots, faults: allFaults, prelude: "level; start 3 at a; start 3 at a",
		steps: slices.Concat(network, commands, crashes, snapshotCrashes, []string{"skip-snapshot " + server}),
	}
	KV          = service(kv, "{crowd,throng}")
	KVSnapshots = service(kvSnapshots, snapshotCrashes...)
	Sessions    = service(sessions, "cancel "+client+" "+operation, "cancel "+client+" "+operation)
)

func service(own openings, more ...string) Space {
	return Space{
		Disks: true, openings: own, faults: allFaults, prelude: "level", steps: slices.Concat(network, operations, crashes, more),
		// These read a server that does not lead, or make it serve, or have every old request arrive again.
		afterwards: []string{
			"", "level; read at {b,c}", "level; elect b with c; survive without a",
			"level; resend to a all; wait 250ms; resend to a {all,reversed}; wait 250ms",
		},
	}
}

const (
	server    = "{a,b,c}"
	client    = "{p,q}"
	operation = "{append,again,put,empty,get}"
	election  = "elect {a with b,a with c,b with a,b with c,c with a,c with b}"
	delivery  = "deliver held {in-order,reversed,together}"
)

var (
	network = []string{
		"wait {250ms,2s,for leader,for commit}", "wait {5ms,2s,for leader,for commit}", "wait {5ms,250ms,for term}",
		"isolate " + server, "isolate " + server, apart, "mend", "mend",
		"cut {a to b,a to c,b to a,b to c,c to a,c to b}", "cut {a and b,a and c,b and c}", election, election, election,
		"hold every {call,answer} from all to " + server, "lose every {call,answer} from all to " + server, "{lose,hold} next message",
		"exchange {0,1,2,3,4}", delivery, delivery, "resend to " + server + " {first,all,reversed,1,2,3,5,8}",
		"pause " + server, "resume all", "wake {2,100}", "swap companions", "schedule {plain,varied,jostled,pausing}", "survive without {a,b,c,leader}",
	}
	crashes = []string{
		"restart " + server, "restart " + server, "crash " + server, "crash-at " + server + " {call,answer,before-save,after-save} skip {0,1,2}",
	}
	snapshotCrashes = []string{"fill", "fill", "crash-at " + server + " {before-snapshot,after-snapshot}"}
	commands        = []string{
		"start {1,2,3} at " + server, "start 1 at " + server, "start 1 at " + server, "start {1,2,3,12} at " + server,
		"rush at " + server, "slow-applies " + server + " {20ms,125ms}",
	}
	operations = []string{
		"begin " + client + " " + operation, "begin " + client + " " + operation, "begin " + client + " append", "begin " + client + " get",
		"finish " + client, "finish " + client, "route " + client + " to " + server,
		"disturb " + client + " {requests-lost,requests-held,replies-lost,none}", "read at {b,c}", "replace p",
	}

	networkFaults = []string{"{lose,hold} next message", "isolate " + server}
	allFaults     = append(slices.Clip(networkFaults), "restart "+server)
)
