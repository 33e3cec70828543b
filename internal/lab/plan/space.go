package plan

import "slices"

// Space is the plans that suit one stage of the coursework. All its texts are patterns of script.
type Space struct {
	// Disks says that the stage's servers survive a restart.
	Disks bool

	// servers is the size of every cluster, if the stage has only one size.
	servers int

	// corpus is the stage's own, and inherited that of earlier stages. Either may be nil.
	corpus, inherited func() []Plan
	// conditions last for an episode. Each list is one kind, of which an episode has one or none.
	// A later ambush takes the place of an earlier one.
	conditions [][]string
	// steps are single steps. One that is there twice is drawn twice as often.
	steps []string
	// afterwards are for the end of an episode. They show harm that has gone unseen so far.
	afterwards []string
	// faults are those that an exhaustive search places, after prelude.
	faults  []string
	prelude string
}

// The spaces of the stages that have a search.
var (
	Replication = Space{
		corpus: corpus("replication"), conditions: weather, faults: networkFaults, steps: slices.Concat(network, commands), afterwards: echoes,
	}
	Persistence = Space{
		Disks: true, corpus: corpus("persistence"), inherited: corpus("replication"),
		conditions: weather, faults: allFaults, steps: slices.Concat(network, commands, crashes), afterwards: echoes,
	}
	Snapshots = Space{
		Disks: true, corpus: corpus("snapshots"), inherited: corpus("replication", "persistence"),
		conditions: slices.Concat(compaction, lateCompaction, weather), faults: allFaults, prelude: "level; start 3 at a; start 3 at a",
		steps: slices.Concat(network, commands, crashes, snapshotCrashes), afterwards: echoes,
	}
	KV          = service("kv", nil, "crowd")
	KVSnapshots = service("kv-snapshots", compaction, snapshotCrashes...)
	Sessions    = service("sessions", nil, "cancel "+client+" "+operation, "cancel "+client+" "+operation)
)

func service(stage string, conditions [][]string, steps ...string) Space {
	return Space{
		Disks: true, corpus: corpus(stage), faults: allFaults, prelude: "level",
		conditions: slices.Concat(conditions, [][]string{disturbances}, weather), steps: slices.Concat(network, operations, crashes, steps),
		// These read a server that does not lead, or make it serve, or have every old request arrive again.
		afterwards: []string{
			"", "level; read at {b,c}", "level; elect b with c; survive without a",
			"level; resend to a all; wait 250ms; resend to a {all,reversed}; wait 250ms",
		},
	}
}

const (
	apart     = "partition a | b | c"
	server    = "{a,b,c}"
	client    = "{p,q}"
	operation = "{append,again,put,same,empty,get}"
	election  = "elect {a with b,a with c,b with a,b with c,c with a,c with b}"
	ambush    = "ambush {all,all,a,b} at "
	delivery  = "deliver held {in-order,reversed,together}"
)

var (
	// weather is the conditions that every lab with a Raft has.
	weather = [][]string{loads, loads, storms, ambushes, preemptions, {schedules}}
	loads   = []string{"load {light,heavy}"}
	storms  = []string{
		"chance {call-drop 0.2,answer-drop 0.2,call-drop 0.2 answer-drop 0.2} call-delay 20ms",
		"chance {call-delay 30ms,call-delay 300ms,answer-delay 300ms,call-delay 150ms answer-delay 150ms}",
		"chance {call-late 0.3 call-late-by 2s,answer-late 0.3 answer-late-by 2s}",
	}
	preemptions = []string{
		"preempt {all,all,a,b} at place {0,1,2,3} of 4 until {message,commit,term,snapshot,later}",
		"load light; preempt all at place {0,1} of 2 until {term,term,term,later}; ambush all at each hold with outrun; wait 500ms",
		"load light; preempt all at place {0,1} of 2 until later; ambush all at each hold with overtake; wait 500ms",
	}
	ambushes = []string{
		ambush + "each {call,answer,answer,role,lead,apply} with {restart,restart,isolate}",
		ambush + "{first,first,second,third,fourth} {call,answer,answer,role,lead,apply} with {restart,restart,restart,isolate,isolate,pause,outrun}",
		"load light; ambush all at each lead with isolate",
		"park c; " + ambush + "{first,first,second,third,fourth} {answer,role} with {restart,nothing}",
	}

	// After fill, the log ends just where a snapshot does.
	compaction = [][]string{
		{"ambush all at {first,first,second,each} {snapshot,install,install} with {restart,restart,isolate,pause}"},
		{"fill; wait 250ms", "{isolate,crash} {b,c}; fill; wait 250ms"},
	}
	lateCompaction = [][]string{{"skip-snapshot " + server, "slow-applies " + server + " {20ms,125ms}"}}
	disturbances   = []string{"disturb p {requests-lost,requests-held,replies-lost,replies-lost}"}
	echoes         = []string{"", "", "resend to " + server + " {first,all,reversed}"}

	waits   = []string{"wait {5ms,50ms,250ms}", "wait {250ms,250ms,1s}", "wait for {term,leader,leader,commit}"}
	network = []string{
		"isolate " + server, "isolate {a,leader}", "isolate leader", apart, "mend", "mend",
		"cut {a to b,a to c,b to a,b to c,c to a,c to b}", "cut {a and b,a and c,b and c}", election, election, election,
		"hold every {call,answer} from all to " + server, "lose every {call,answer} from all to " + server, "{lose,hold} next message",
		"exchange {0,1,2,3,4}", delivery, delivery, "resend to " + server + " {first,all,reversed,1,2,3,5,8}",
		"pause " + server, "resume all", "swap companions", "survive without {a,b,c,leader}",
	}
	crashes = []string{
		"restart " + server, "restart " + server, "crash " + server, "crash-at " + server + " {call,answer,before-save,after-save} skip {0,1,2}",
	}
	snapshotCrashes = []string{"fill", "fill", "crash-at " + server + " {before-snapshot,after-snapshot}"}
	commands        = []string{
		"start {1,2,3} at " + server, "start 1 at " + server, "start 1 at " + server, "start {1,2,3,12} at " + server,
		"slow-applies " + server + " {20ms,125ms}", "callers at " + server,
	}
	operations = []string{
		"begin " + client + " " + operation, "begin " + client + " " + operation, "begin " + client + " append", "begin " + client + " get",
		"finish " + client, "finish " + client, "route " + client + " to " + server,
		"disturb " + client + " {requests-lost,requests-held,replies-lost,none}", "read at {b,c}", "silence for {45s,5m}",
	}

	networkFaults = []string{"{lose,hold} next message", "isolate " + server}
	allFaults     = append(slices.Clip(networkFaults), "restart "+server)
)
