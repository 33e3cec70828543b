package plan

import "slices"

// openings are patterns of script, each of which leads level logs to a state in which much can go wrong.
type openings struct {
	// onThree begins with those that keep the first leader in office.
	onThree []string
	// onFive are those that need a leader to hear from a follower, and still lack a majority.
	onFive []string
	// Code often has special cases for a log with no entries. So first are played
	// before any command, and compacted are an earlier stage's, just after a snapshot.
	first, compacted []string
}

func after(prefix string, patterns ...[]string) (longer []string) {
	for _, pattern := range slices.Concat(patterns...) {
		longer = append(longer, prefix+pattern)
	}
	return longer
}

// Shapes of the logs, from which openings go on.
const (
	// No server reaches another.
	apart = "partition a | b | c"
	// b leads, and a holds entries of an older term that nobody else has.
	stranded = "partition a | b | c; start {1,2} at a; elect b with c; "
	// a leads again with such an entry, and b has a newer one at its index (figure 8).
	rivals = "partition a | b | c; start 1 at a; elect b with c; partition a | b | c; start 1 at b; elect a with c; "
	// c leads, and the entry that it first asks a about is the one in which they differ.
	differ = "partition a | b | c; start 1 at a; elect b with c; start 1 at b; wait for commit; elect c with b; start 1 at c; wait for commit; mend; wait 250ms"
	// b is down while the others discard what it lacks.
	behind = "crash b; fill; fill; wait 250ms; "
	// What a and its companion held is overwritten. It leads again, and only its new companion has its entry.
	regrouped = "elect b with c; start 1 at b; wait for commit; mend; wait 250ms; swap companions; elect a with b; partition a | b | c; start 1 at a; "
	// b leads a term that c, which is paused, has not heard of.
	unaware = "isolate c; pause c; elect b with a; "
	// The same, but a has heard of that term from a reply, before it was asked for its vote.
	forewarned = "isolate c; pause c; hold every call from all to a; cut a to b; wait for term; isolate c; wait for term; deliver held in-order; wait 5ms; "
	// c wakes, stands for that term, and reaches one of those who have voted in it.
	standsLate = "; deliver held in-order; lose every call from all to c; isolate {a,b}; resume all; wait 250ms"
	// The timers of a paused server run out, and it finds that its messages have come too.
	wakes = "; partition a | b | c; wait 2s; wake {2,100}"
	// Both clients know that a leads.
	acquainted = "begin p append; finish p; begin q get; finish q; "
)

var replication = openings{onThree: []string{
	"isolate c; start 1 at a; wait for commit; start 2 at a; wait for commit; partition a | b | c; resend to b {first,reversed}",
	"isolate c; hold every answer from all to a; start 1 at a; exchange {0,1}; start 2 at a; exchange 0; partition a | b | c; start 1 at a; deliver held {in-order,reversed}",
	rivals + "hold every answer from all to a; exchange {0,1,2,3,4}; partition a | b | c; start 1 at a; deliver held in-order; wait 5ms",
	stranded + "isolate c; lose every call from all to a; start 1 at b; wait 250ms; deliver held in-order; hold every answer from all to b; exchange {0,1}; resend to a all",
	"hold every call from all to a; hold every answer from all to a; start 1 at a; elect b with c; wait 250ms; schedule {jostled,pausing}; rush at a",
	stranded + "start 1 at b; wait for commit; lose every call from all to a; hold every answer from all to a; mend; exchange 0; schedule {jostled,pausing}; rush at a; wait 5ms",
	"start 1 at a; pause a; elect b with c; start 1 at b; wait for commit; start 1 at a; mend; resume all",
	"cut a {to,and} b; wait for leader; start 1 at a; start 1 at b; wait 250ms",
	unaware + "wait 250ms" + standsLate,
	unaware + "partition a | b | c; wait 2s; lose every call from all to b; isolate c; wait 250ms" + standsLate,
	differ,
	"hold every answer from all to b; cut a to b; wait for term; wait 5ms; pause b" + wakes,
	"hold every call from all to b; start 1 at a; pause b" + wakes,
	"isolate c; start 1 at a; wait for commit; wait 2s; elect c with b; start 1 at c",
}, first: []string{
	"settle; " + differ,
	"settle; isolate c; start 1 at a; wait for commit; wait 2s; elect c with b; start 1 at c",
}, onFive: []string{
	"partition a | b | c; start 2 at a; wait 250ms; " + regrouped + "wait 250ms",
	"hold every answer from all to a; partition a | b | c; start 2 at a; wait 5ms; " + regrouped + "deliver held {in-order,reversed}; wait 250ms",
}}

var persistence = openings{onThree: []string{
	"isolate c; crash-at {a,b} {before-save,after-save}; start 2 at a; wait for commit; wait for commit",
	stranded + "isolate c; wait {5ms,250ms}; start {1,2} at b; wait for commit",
	stranded + "isolate c; wait 250ms; start 1 at b; crash-at a {answer,after-save}; wait for commit; wait for commit",
	"crash-at c {answer,before-save,after-save} skip {0,1}; elect b with c; resend to c all",
	rivals + "hold every answer from all to a; exchange {1,2}; partition a | b | c; start 1 at a; deliver held in-order; wait 5ms; restart c",
	unaware + "restart {a,b}" + standsLate,
	forewarned + "restart a" + standsLate,
	"isolate c; schedule {jostled,pausing}; rush at a; wait 250ms; rush at a; wait 250ms",
}, first: []string{
	"settle; " + unaware + "restart a; deliver held in-order; lose every call from all to c; isolate b; resume all; wait 250ms",
	"settle; isolate c; start 1 at a; wait for commit; restart a; restart b; elect c with b; start 1 at c",
}}

var snapshots = openings{onThree: []string{
	"fill; wait 250ms; resend to b first; resend to c first; start 1 at a; wait 250ms",
	"fill; start 2 at a; wait for commit; isolate c; start 1 at a; wait for commit; partition a | b | c; resend to b {first,reversed}",
	"crash-at {a,b} {before-snapshot,after-snapshot}; fill; wait 250ms",
	behind + "restart b; crash-at b {before-snapshot,after-snapshot,answer}; wait 250ms; wait 250ms",
	behind + "hold every call from all to b; restart b; exchange {0,1}; partition a | b | c; wait 2s; deliver held in-order",
	"slow-applies b 20ms; fill; lose every call from all to b; fill; start 3 at a; deliver held in-order; wait 250ms",
	"partition a | b | c; start 12 at a; start 12 at a; elect b with c; fill; wait 250ms; isolate c; wait 250ms; restart a",
	behind + "hold every call from all to b; wait 250ms; fill; wait 250ms; fill; wait 250ms; restart b; slow-applies b 20ms; deliver held {in-order,reversed}; wait 250ms",
	"slow-applies a 125ms; cut b to a; fill; start 1 at a; wait 250ms; hold every answer from all to a; isolate c; start 1 at a; exchange 0; partition a | b | c; deliver held in-order",
	"isolate c; fill; wait 250ms; elect c with b; start 1 at c",
	"slow-applies a 125ms; skip-snapshot b; cut b to a; fill; start 1 at a; wait 2s; mend; wait 250ms",
	"skip-snapshot a; cut b to a; fill; wait 250ms; survive without c",
	"slow-applies a 125ms; fill; wait 250ms; " + unaware + "wait 2s; restart a" + standsLate,
	behind + "isolate c; pause c; hold every call from all to b; restart a; wait for term; restart b; deliver held reversed; wait 250ms" + standsLate,
}, compacted: after("fill; wait 250ms; ", replication.onThree, persistence.onThree), onFive: []string{
	behind + "isolate c; start 2 at a; hold every call from all to b; restart b; exchange {1,2}; partition a | b | c; start 1 at a; wait 250ms",
}}

var kv = openings{onThree: []string{
	"begin p append; finish p; begin {p,q} again; finish p; finish q; begin p again; finish p",
	"begin p put; finish p; begin q append; finish q; begin p {again,empty}; finish p; begin q get; finish q",
	acquainted + "cut a and b; route p to b; disturb p requests-held; begin p append; wait for leader",
	acquainted + "disturb p replies-lost; begin p {append,put}; wait 250ms; begin q get; finish q; begin q put; finish q; {restart,isolate} a; wait for leader",
	acquainted + "begin p append; wait 5ms; {pause,freeze} a; route q to b; begin q append; elect b with c; finish q; route q to a; begin q get; resume all",
	acquainted + "crash-at a {after-save,answer}; begin p append; finish p",
	acquainted + "disturb p replies-lost; begin p append; wait 250ms; disturb p requests-lost; crowd",
	acquainted + "begin q append; finish q; begin q {get,append}; finish q; resend to a all; wait 250ms; resend to a all; wait 250ms",
	acquainted + "partition a | b | c; begin q append; wait 5ms; begin p append; wait 5ms; survive without a; mend; wait 250ms; elect a with c; survive without b",
	acquainted + "begin p append; finish p; restart a; elect a with b; resend to a {all,reversed}; wait 250ms",
	"throng; wait 2s; hold every answer from all to a; throng; wait 5ms; pause a; isolate a; wait {250ms,2s}; wait 2s; wake 100; mend; wait 2s; elect a with b; survive without c",
}}

var kvSnapshots = openings{onThree: []string{
	acquainted + "fill; resend to b first; resend to a all; begin p append; finish p",
	acquainted + "crash-at {a,b} {before-snapshot,after-snapshot}; fill; elect b with c",
	acquainted + "crash b; disturb p replies-lost; begin p append; fill; restart b; crash-at b {before-snapshot,after-snapshot}; wait 250ms; wait 250ms; elect b with c",
	acquainted + "wait 250ms; isolate b; disturb p replies-lost; begin p {append,empty}; wait 250ms; disturb p requests-lost; fill; mend; wait 2s; elect b with c; route p to b; finish p; read at b",
	"replace p; disturb p replies-lost; begin p append; wait 2s; disturb p requests-lost; fill; restart a; restart b; restart c; wait for leader",
}}

var sessions = openings{onThree: []string{
	acquainted + "disturb p {requests-lost,requests-held,replies-lost}; cancel p append; cancel p {append,get}; disturb p none; begin p append; finish p",
	acquainted + "disturb p requests-held; cancel p append; cancel p again; cancel p put; deliver held {in-order,reversed}; begin p again; finish p",
}}
