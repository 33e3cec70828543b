package plan

import "slices"

// openings are patterns, each of which leads level logs to a state in which much can go wrong.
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
	// b leads, and a holds entries of an older term that nobody else has.
	stranded = "apart start.a.1|2 elect.b.c "
	// a leads again with such an entry, and b has a newer one at its index (figure 8).
	rivals = "apart start.a.1 elect.b.c apart start.b.1 elect.a.c "
	// c leads, and the entry that it first asks a about is the one in which they differ.
	differ = "apart start.a.1 elect.b.c start.b.1 wait.commit elect.c.b start.c.1 wait.commit mend wait.beat"
	// b is down while the others discard what it lacks.
	behind = "crash.b fill fill wait.beat "
	// What a and its companion held is overwritten. It leads again, and only its new companion has its entry.
	regrouped = "elect.b.c start.b.1 wait.commit mend wait.beat swap elect.a.b apart start.a.1 "
	// b leads a term that c, which is paused, has not heard of.
	unaware = "isolate.c pause.c elect.b.a "
	// The same, but a has heard of that term from a reply, before it was asked for its vote.
	forewarned = "isolate.c pause.c hold.requests.a cut.a.b wait.term isolate.c wait.term deliver.in-order wait.moment "
	// c wakes, stands for that term, and reaches one of those who have voted in it.
	standsLate = " deliver.in-order lose.requests.c isolate.a|b resume wait.beat"
	// The timers of a paused server run out, and it finds that its messages have come too.
	wakes = " apart wait.timeout wake.*"
	// Both clients know that a leads.
	acquainted = "call.p.append finish.p call.q.get finish.q "
)

var replication = openings{onThree: []string{
	"isolate.c start.a.1 wait.commit start.a.2 wait.commit apart resend.b.first|reversed",
	"isolate.c hold.replies.a start.a.1 exchange.0|1 start.a.2 exchange.0 apart start.a.1 deliver.in-order|reversed",
	rivals + "hold.replies.a exchange.* apart start.a.1 deliver.in-order wait.moment",
	stranded + "isolate.c lose.requests.a start.b.1 wait.beat deliver.in-order hold.replies.b exchange.0|1 resend.a.all",
	"hold.requests.a hold.replies.a start.a.1 elect.b.c wait.beat schedule.jostled|pausing rush.a",
	stranded + "start.b.1 wait.commit lose.requests.a hold.replies.a mend exchange.0 schedule.jostled|pausing rush.a wait.moment",
	"start.a.1 pause.a elect.b.c start.b.1 wait.commit start.a.1 mend resume",
	"cut|sever.a.b wait.leader start.a.1 start.b.1 wait.beat",
	unaware + "wait.beat" + standsLate,
	unaware + "apart wait.timeout lose.requests.b isolate.c wait.beat" + standsLate,
	differ,
	"hold.replies.b cut.a.b wait.term wait.moment pause.b" + wakes,
	"hold.requests.b start.a.1 pause.b" + wakes,
	"isolate.c start.a.1 wait.commit wait.timeout elect.c.b start.c.1",
}, first: []string{
	"settle " + differ,
	"settle isolate.c start.a.1 wait.commit wait.timeout elect.c.b start.c.1",
}, onFive: []string{
	"apart start.a.2 wait.beat " + regrouped + "wait.beat",
	"hold.replies.a apart start.a.2 wait.moment " + regrouped + "deliver.in-order|reversed wait.beat",
}}

var persistence = openings{onThree: []string{
	"isolate.c crash-at.a|b.before-save|after-save.0 start.a.2 wait.commit wait.commit",
	stranded + "isolate.c wait.moment|beat start.b.1|2 wait.commit",
	stranded + "isolate.c wait.beat start.b.1 crash-at.a.answer|after-save.0 wait.commit wait.commit",
	"crash-at.c.answer|before-save|after-save.0|1 elect.b.c resend.c.all",
	rivals + "hold.replies.a exchange.1|2 apart start.a.1 deliver.in-order wait.moment restart.c",
	unaware + "restart.a|b" + standsLate,
	forewarned + "restart.a" + standsLate,
	"isolate.c schedule.jostled|pausing rush.a wait.beat rush.a wait.beat",
}, first: []string{
	"settle " + unaware + "restart.a deliver.in-order lose.requests.c isolate.b resume wait.beat",
	"settle isolate.c start.a.1 wait.commit restart.a restart.b elect.c.b start.c.1",
}}

var snapshots = openings{onThree: []string{
	"fill wait.beat resend.b.first resend.c.first start.a.1 wait.beat",
	"fill start.a.2 wait.commit isolate.c start.a.1 wait.commit apart resend.b.first|reversed",
	"crash-at.a|b.before-snapshot|after-snapshot.0 fill wait.beat",
	behind + "restart.b crash-at.b.before-snapshot|after-snapshot|answer.0 wait.beat wait.beat",
	behind + "hold.requests.b restart.b exchange.0|1 apart wait.timeout deliver.in-order",
	"slow.b fill lose.requests.b fill start.a.3 deliver.in-order wait.beat",
	"apart start.a.12 start.a.12 elect.b.c fill wait.beat isolate.c wait.beat restart.a",
	behind + "hold.requests.b wait.beat fill wait.beat fill wait.beat restart.b slow.b deliver.in-order|reversed wait.beat",
	"stall.a cut.b.a fill start.a.1 wait.beat hold.replies.a isolate.c start.a.1 exchange.0 apart deliver.in-order",
	"isolate.c fill wait.beat elect.c.b start.c.1",
	"stall.a skip.b cut.b.a fill start.a.1 wait.timeout mend wait.beat",
	"skip.a cut.b.a fill wait.beat survive.c",
	"stall.a fill wait.beat " + unaware + "wait.timeout restart.a" + standsLate,
	behind + "isolate.c pause.c hold.requests.b restart.a wait.term restart.b deliver.reversed wait.beat" + standsLate,
}, compacted: after("fill wait.beat ", replication.onThree, persistence.onThree), onFive: []string{
	behind + "isolate.c start.a.2 hold.requests.b restart.b exchange.1|2 apart start.a.1 wait.beat",
}}

var kv = openings{onThree: []string{
	"call.p.append finish.p call.p|q.again finish.p finish.q call.p.again finish.p",
	"call.p.put finish.p call.q.append finish.q call.p.again|empty finish.p call.q.get finish.q",
	acquainted + "sever.a.b via.p.b client.p.requests-held call.p.append wait.leader",
	acquainted + "client.p.replies-lost call.p.append|put wait.beat call.q.get finish.q call.q.put finish.q restart|isolate.a wait.leader",
	acquainted + "call.p.append wait.moment pause|freeze.a via.q.b call.q.append elect.b.c finish.q via.q.a call.q.get resume",
	acquainted + "crash-at.a.after-save|answer.0 call.p.append finish.p",
	acquainted + "client.p.replies-lost call.p.append wait.beat client.p.requests-lost crowd",
	acquainted + "client.p.requests-lost call.p.append wait.minute",
	acquainted + "call.q.append finish.q call.q.get|append finish.q resend.a.all wait.beat resend.a.all wait.beat",
	acquainted + "apart call.q.append wait.moment call.p.append wait.moment survive.a mend wait.beat elect.a.c survive.b",
	acquainted + "call.p.append finish.p restart.a elect.a.b resend.a.all|reversed wait.beat",
	"throng wait.timeout hold.replies.a throng wait.moment pause.a isolate.a wait.beat|timeout wait.timeout wake.100 mend wait.timeout elect.a.b survive.c",
}}

var kvSnapshots = openings{onThree: []string{
	acquainted + "fill resend.b.first resend.a.all call.p.append finish.p",
	acquainted + "crash-at.a|b.before-snapshot|after-snapshot.0 fill elect.b.c",
	acquainted + "crash.b client.p.replies-lost call.p.append fill restart.b crash-at.b.before-snapshot|after-snapshot.0 wait.beat wait.beat elect.b.c",
	acquainted + "wait.beat isolate.b client.p.replies-lost call.p.append|empty wait.beat client.p.requests-lost fill mend wait.timeout elect.b.c via.p.b finish.p ask.b",
	"newcomer.p client.p.replies-lost call.p.append wait.timeout client.p.requests-lost fill restart.a restart.b restart.c wait.leader",
}}

var sessions = openings{onThree: []string{
	acquainted + "client.p.requests-lost|requests-held|replies-lost cancel.p.append cancel.p.append|get client.p.sound call.p.append finish.p",
	acquainted + "client.p.requests-held cancel.p.append cancel.p.again cancel.p.put deliver.in-order|reversed call.p.again finish.p",
}}
