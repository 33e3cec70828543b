package plan

import "strconv"

// Action is the first word of a step. One that cannot apply does nothing.
type Action string

// The actions. The servers are a, b and c, of which a led at the latest Level or Settle.
// The clients are p and q.
//
// On five servers, a and c each have a companion, which stays on its side of every
// cut. So any two of a, b and c still make a majority, and no one of them does.
const (
	Five     Action = "five"     // as the first step: the cluster has five servers
	Swap     Action = "swap"     // a and c exchange companions, from the next cut on
	Level    Action = "level"    // end all faults, and see all logs level
	Settle   Action = "settle"   // the same, but give no work, and only wait for a leader
	Survive  Action = "survive"  // x, or the leader: the other two, on a sound network, must get on without it
	Wait     Action = "wait"     // for how long, or for what
	Run      Action = "run"      // n: give work to whoever can take it, until n messages have arrived
	Schedule Action = "schedule" // how often goroutines give way from now on

	Isolate Action = "isolate" // x: the other two can talk
	Apart   Action = "apart"   // no server reaches another
	Mend    Action = "mend"
	Cut     Action = "cut"   // x y: the link from x to y
	Sever   Action = "sever" // x y: both links between them
	Elect   Action = "elect" // x y: x stands, alone with y, until it wins or has tried a few times

	Hold     Action = "hold"     // requests or replies, to x
	Lose     Action = "lose"     // likewise
	Next     Action = "next"     // lose or delay the next message
	Exchange Action = "exchange" // n: forward what is held, n times, and wait until more is held
	Deliver  Action = "deliver"  // end every Hold and Lose, and hand over what is held, in some order
	Resend   Action = "resend"   // x, and which of the old requests to it arrive again

	Pause   Action = "pause"  // x
	Freeze  Action = "freeze" // x, where the handout forbids reads that rely on clocks
	Resume  Action = "resume"
	Wake    Action = "wake"     // n: resume as all that is held arrives, while goroutines pause at one lock in n
	Crash   Action = "crash"    // x stays down
	Restart Action = "restart"  // x
	CrashAt Action = "crash-at" // x, the point, and how often to pass it first; it restarts at once

	// These are for a bare Raft.
	Start   Action = "start"   // x n: n commands
	Rush    Action = "rush"    // x: commands, in the instant in which all that is held arrives
	Callers Action = "callers" // x: for a while, goroutines of its service call it at moments of their own
	Slow    Action = "slow"    // x: its service
	Stall   Action = "stall"   // x: its service is so slow that the others take their snapshots first
	Skip    Action = "skip"    // x: its service leaves out its next snapshot

	Fill Action = "fill" // work, up to the next snapshot

	// These are for a service.
	Call     Action = "call"     // p, and the operation, which it begins
	Cancel   Action = "cancel"   // the same, with a deadline; it waits for that
	Finish   Action = "finish"   // p gets a while to have its answer
	Via      Action = "via"      // p x: its requests reach only x
	Client   Action = "client"   // p, and what befalls its messages
	Ask      Action = "ask"      // x is elected if it can be, and a read goes to it, so that its state shows
	Crowd    Action = "crowd"    // many new clients write, one after another
	Throng   Action = "throng"   // several more clients each begin a write
	Newcomer Action = "newcomer" // p is a new client from now on
)

// ShortRun is the most messages that one Run waits for.
const ShortRun = 24

var (
	server    = []string{"a", "b", "c"}
	client    = []string{"p", "q"}
	direction = []string{"requests", "replies"}
	operation = []string{"append", "again", "put", "empty", "get"}
)

// parameters has the words that may follow each action.
var parameters = map[Action][][]string{
	Five: {}, Swap: {}, Level: {}, Settle: {}, Survive: {{"a", "b", "c", "leader"}}, Run: {numbers(1, ShortRun)},
	Wait:     {{"moment", "beat", "timeout", "minute", "term", "leader", "commit"}},
	Schedule: {{"plain", "varied", "jostled", "pausing"}},

	Isolate: {server}, Apart: {}, Mend: {}, Cut: {server, server}, Sever: {server, server}, Elect: {server, server},

	Hold: {direction, server}, Lose: {direction, server}, Next: {{"lost", "delayed"}}, Exchange: {numbers(0, 4)},
	Deliver: {{"in-order", "reversed", "together"}},
	Resend:  {server, {"first", "all", "reversed", "1", "2", "3", "5", "8"}},

	Pause: {server}, Freeze: {server}, Resume: {}, Wake: {{"2", "100"}}, Crash: {server}, Restart: {server},
	CrashAt: {server, {"call", "answer", "before-save", "after-save", "before-snapshot", "after-snapshot"}, numbers(0, 2)},

	Start: {server, {"1", "2", "3", "12"}}, Rush: {server}, Callers: {server}, Slow: {server}, Stall: {server}, Skip: {server}, Fill: {},

	Call: {client, operation}, Cancel: {client, operation}, Finish: {client}, Via: {client, server},
	Client: {client, {"requests-lost", "requests-held", "replies-lost", "sound"}}, Ask: {server}, Crowd: {}, Throng: {}, Newcomer: {client},
}

func numbers(least, most int) (words []string) {
	for n := least; n <= most; n++ {
		words = append(words, strconv.Itoa(n))
	}
	return words
}
