package gallery

import "github.com/raftlab/raftlab/lab/record"

const (
	singleServerGo = "kvsrv/server.go"
	singleClerkGo  = "kvsrv/clerk.go"
)

var singleServerBugs = in("kvsrv", []Exhibit{
	{
		Name: "single-no-dedup", Breaks: rules(record.Linearizability, record.AppendResult),
		Story: `The server runs whatever arrives. When a reply is lost the clerk resends, and the value is appended twice.`,
		edit:  swap(singleServerGo, "args.Seq > kv.rows[args.Clerk].seq", "args.Seq >= kv.rows[args.Clerk].seq"),
	},
	{
		Name: "single-put-runs-again", Breaks: rules(record.Linearizability, record.AppendResult),
		Story: `A Put is thought to be safe to repeat, as it leaves the same value. Its resend undoes what another
			clerk wrote in between.`,
		edit: swap(singleServerGo, "_ *Reply) {\n", "_ *Reply) {\nkv.mu.Lock()\ndelete(kv.rows, args.Clerk)\nkv.mu.Unlock()\n"),
	},
	{
		Name: "single-old-value-recomputed", Breaks: rules(record.Linearizability, record.AppendResult),
		Story: `To save memory, a resent Append is answered with the present value less its own piece at the end.
			That is right only while nobody else has written.`,
		edit: both(swap(singleServerGo, `import "sync"`, "import (\n\"strings\"\n\"sync\"\n)"),
			swap(singleServerGo, "return kv.rows[args.Clerk].result", "return strings.TrimSuffix(kv.data[args.Key], args.Value)")),
	},
	{
		Name: "single-number-per-attempt", Breaks: rules(record.Linearizability, record.AppendResult),
		Story: `The clerk takes its sequence number inside the retry loop, so each resend is a new request.`,
		edit:  swap(singleClerkGo, "time.Sleep(retryPause)", "time.Sleep(retryPause)\nck.seq++\nargs.Seq = ck.seq"),
	},
	{
		Name: "single-id-from-seconds", Breaks: rules(record.Linearizability, record.AppendResult),
		Story: `A clerk's id is the time in seconds. Clerks that are made together share a row, and one's writes pass
			for repeats of another's.`,
		edit: swap(singleClerkGo, "ClerkID(rand.Uint64())", "ClerkID(time.Now().Unix() + rand.Int64N(1))"),
	},
	{
		Name: "single-remembers-one-clerk", Breaks: rules(record.Linearizability, record.AppendResult),
		Story: `The server remembers only the last write of all. A resend is known for one only if no other clerk has written since.`,
		edit:  swap(singleServerGo, "kv.rows[args.Clerk] = row{args.Seq, write()}", "clear(kv.rows)\nkv.rows[args.Clerk] = row{args.Seq, write()}"),
	},
	{
		Name: "single-gives-up", Breaks: rules(record.Linearizability, record.AppendResult),
		Story: `The clerk makes three attempts, and then returns as if it had succeeded.`,
		edit:  both(swap(singleClerkGo, "\tfor {", "\tfor range 3 {"), swap(singleClerkGo, "(retryPause)\n\t}", "(retryPause)\n}\nreturn \"\"")),
	},
	{
		Name: "single-keeps-every-reply", Breaks: rules(record.MemoryBudget),
		Story: `Each request gets a row of its own, and none is ever freed.`,
		edit:  swap(singleClerkGo, "Clerk: ck.id,", "Clerk: ck.id + ClerkID(ck.seq),"),
	},
	{
		Name: "single-saves-reads", Breaks: rules(record.MemoryBudget),
		Story: `A Get goes through the table like a write, so the server holds a value for each clerk that has ever read.`,
		edit:  swap(singleServerGo, "reply.Value = kv.data[args.Key]", "reply.Value = kv.data[args.Key]\nkv.rows[args.Clerk] = row{args.Seq, reply.Value}"),
	},
	{
		Name: "single-reads-unlocked", Breaks: rules(record.DataRace), Race: true,
		Story: `A Get only reads, so it takes no lock. It reads the map while a Put writes it.`,
		edit:  swap(singleServerGo, "reply *Reply) {\n\tkv.mu.Lock()\n\tdefer kv.mu.Unlock()\n", "reply *Reply) {\n"),
	},
})

var singleServerVariations = in("kvsrv", []Exhibit{
	{Name: "single-no-pause", Story: "The clerk resends at once.", edit: swap(singleClerkGo, "10 * time.Millisecond", "0")},
	{Name: "single-long-pause", Story: "The clerk waits 200 ms before it resends.", edit: swap(singleClerkGo, "10 * time.Millisecond", "200 * time.Millisecond")},
	{
		Name: "single-acknowledges", Story: "After each write the clerk says, until that is heard, that its row can go.",
		edit: both(
			swap(singleClerkGo, "return reply.Value", `for method != "KVServer.Get" && !ck.server.Call("KVServer.Forget", &Args{Clerk: ck.id}, &Reply{}) {
				}
				return reply.Value`),
			add("kvsrv/forget.go", `package kvsrv
				func (kv *KVServer) Forget(args *Args, _ *Reply) {
					kv.mu.Lock()
					defer kv.mu.Unlock()
					delete(kv.rows, args.Clerk)
				}`)),
	},
	{
		Name: "single-random-numbers", Story: "A request's number is random, and one that equals the row's is a repeat.",
		edit: both(swap(singleClerkGo, "ck.seq++", "ck.seq = rand.Int64()"), swap(singleServerGo, "last.seq < args.Seq", "last.seq != args.Seq"),
			swap(singleServerGo, "args.Seq > kv.rows", "args.Seq != kv.rows")),
	},
})
