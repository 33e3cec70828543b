package plan

import "slices"

// The spaces of the labs beside Raft and its key/value service. None has a corpus.
var (
	RSM = Space{
		Disks: true, conditions: weather, faults: allFaults, prelude: "level",
		steps: slices.Concat(network, crashes, snapshotCrashes, slices.Repeat([]string{"start {1,1,2,3,12} at " + server}, 5)),
	}
	Membership = Space{
		Disks: true, conditions: weather, faults: allFaults, prelude: "level; change at a to demote b",
		steps: slices.Concat(network, commands, crashes, snapshotCrashes, slices.Repeat([]string{
			"change at leader to " + memberChange, "change at " + server + " to " + memberChange,
		}, 8)),
	}
	KVServer = Space{
		servers: 1, conditions: singleWeather, faults: losses, prelude: "level",
		steps: slices.Concat(clientFaults, keyWork, losses, []string{"silence for {45s,5m}"}),
	}
	Lock = Space{
		servers: 1, conditions: singleWeather, faults: losses, prelude: "level",
		steps: slices.Concat(clientFaults, losses, slices.Repeat([]string{"acquire " + client, "let go " + client}, 2)),
	}
	Controller = Space{
		Disks: true, servers: 3, conditions: weather, faults: allFaults, prelude: "level",
		steps: slices.Concat(network, crashes, clientFaults, slices.Repeat(shardChanges, 3), []string{
			"ask " + client + " to query {0,1,2,24}", "disturb " + client + " requests-held", "silence for {45s,5m}",
		}),
	}
	ShardKV = sharded()
	Mover   = sharded(slices.Repeat([]string{"replace " + client, "ask p to toggle {1,2,3}; ask q to toggle {1,2,3}"}, 6)...)
)

// sharded leaves out the storms in which requests come very late, since some years have a single server among the groups.
func sharded(more ...string) Space {
	return Space{
		Disks: true, servers: 3, faults: allFaults, prelude: "level; ask p to join 2",
		// A store whose shards stay put is like any other. So most episodes begin a change, and the loads, storms and ambushes come twice.
		conditions: [][]string{
			shardChanges, {turn}, {"offer {reads,writes,writes,changes}"}, loads, {"load heavy"}, storms[:2], {"chance call-delay 30ms"},
			preemptions, ambushes, ambushes, {schedules}, shardChanges,
		},
		steps: slices.Concat(network, crashes, clientFaults, keyWork, slices.Repeat(shardChanges, 4), more, []string{
			turn, turn, "restart a b c", "crash a b c", "disturb " + client + " requests-held", "silence for 45s",
		}),
	}
}

const (
	memberChange = "{promote,promote,demote,demote,remove,swap,keep} " + server
	turn         = "turn to group {0,1,1,2,2,3,3}"
	schedules    = "schedule {plain,varied,jostled,pausing}"
)

var (
	// A single server may forget a request once its clerk has sent the next. So no request to it
	// is duplicated or held back, and a goroutine of its is held back only until it next answers.
	singleWeather = [][]string{
		loads, {"chance {call-drop 0.2,answer-drop 0.2,answer-drop 0.5,call-drop 0.3 answer-drop 0.3} call-delay 20ms", "chance batch 5ms"},
		{"preempt all at place {0,1,2} of 3 until message"}, {schedules},
	}
	losses       = []string{"lose next {call,answer}"}
	clientFaults = []string{
		"disturb " + client + " {requests-lost,replies-lost,replies-lost,none}", "disturb " + client + " {replies-lost,none}", "finish " + client, "replace " + client,
	}
	keyWork = []string{
		"begin " + client + " {append,put,empty,get}", "begin " + client + " append", "begin " + client + " get", "use key {0,1,2,3,4,5,6,7,8,9}",
	}
	shardChanges = []string{"ask " + client + " to toggle {1,2,3}", "ask " + client + " to toggle {1,2,3}", "ask " + client + " to move {0,3,5,9}"}
)
