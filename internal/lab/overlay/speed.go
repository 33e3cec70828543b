package overlay

import _ "embed" // for the additions

// The edits in this file only make a run cheaper. It is the same run without them.

var (
	//go:embed gobmemo.go.txt
	gobMemoAddition string
	//go:embed goblog.go.txt
	gobLogAddition string
	//go:embed speed.go.txt
	runtimeSpeedAddition string
)

var speedAdditions = map[string]string{
	"encoding/gob/simmemo.go": gobMemoAddition,
	"encoding/gob/simlog.go":  gobLogAddition,
	"runtime/simspeed.go":     runtimeSpeedAddition,
}

var speedPatches = []patch{
	in("runtime/proc.go",
		// The monitor thread would wake every 20 µs. It is needed only to let the watchdog run.
		swap("usleep(delay)", "usleep(10 * 1000)"),
		// A goroutine that ends leaves its stack to the next, which then need not grow one.
		swap("if stksize != uintptr(startingStackSize) {", "if stksize > 2*uintptr(startingStackSize) {"),
		swap("gp.stack.hi-gp.stack.lo != uintptr(startingStackSize) {", "gp.stack.hi-gp.stack.lo > 2*uintptr(startingStackSize) {"),
		// With one processor, there is no other to wake or to share work with.
		after("func wakep() {", "if gomaxprocs == 1 && getg().m.p != 0 { return }"),
		before("// now and pollUntil are saved for work stealing later,", "if next := simNext(pp); next != nil { return next, true, false }"),
		swap("if casgstatusAlwaysTrack || gp.trackingSeq%gTrackingPeriod == 0 {", "if false {")),
	// For the same reason, the bubble, its channels and its timers need no real lock.
	in("runtime/lock_spinbit.go",
		before("// Speculative grab for lock.", "if l.key == simUnshared { return }"),
		swap("var endTicks int64\n\tif !mutexSampleContention() {", "var endTicks int64\nif l.key == simUnshared { prev8 = mutexLocked } else if !mutexSampleContention() {")),
	in("runtime/synctest.go", before("pc := sys.GetCallerPC()", "simUnshare(&bubble.mu); simUnshare(&bubble.timers.mu)")),
	in("runtime/chan.go", after("lockInit(&c.lock, lockRankHchan)", "simUnshare(&c.lock)")),
	in("runtime/time.go",
		after("lockInit(&t.mu, lockRankTimer)", "simUnshare(&t.mu)"),
		after("lockInit(&t.sendLock, lockRankTimerSend)", "simUnshare(&t.sendLock)")),

	in("encoding/gob/type.go",
		after("type userTypeInfo struct {", "sim simNotes"),
		swap("func validUserType(rt reflect.Type) (*userTypeInfo, error) {",
			"func validUserType(rt reflect.Type) (*userTypeInfo, error) { return simUserType(rt) }\n"+
				"func simFindUserType(rt reflect.Type) (*userTypeInfo, error) {")),
	in("encoding/gob/encoder.go",
		after("type Encoder struct {", "told, telling *simTold"),
		swap("enc.sent = make(map[reflect.Type]typeId)", "enc.simBegin()"),
		before("state.encodeInt(-int64(info.id))", "had := state.b.Len()"),
		before("enc.writeMessage(w, state.b)", "enc.simDescribed(state.b, had)"),
		after("if _, alreadySent := enc.sent[rt]; !alreadySent {", "enc.simDescribe(w, state, ut, func() {"),
		after("func (enc *Encoder) sendTypeDescriptor(w io.Writer, state *encoderState, ut *userTypeInfo) {", "if enc.simHasTold(ut) { return }"),
		swap("int64(enc.sent[ut.base])", "int64(enc.simID(ut))"),
		swap("enc.sent[rt] = info.id\n\t\t}", "enc.sent[rt] = info.id\n}})")),
	in("encoding/gob/encode.go",
		swap("engine := getEncEngine(ut, nil)", "engine := simEncoder(ut)"),
		swap("concreteTypeToName.Load(ut.base)", "simName(ut)"),
		after("type encEngine struct {", "sim []simField"),
		before("wireFieldNum++", "engine.sim = append(engine.sim, simFieldOf(f))"),
		before("if i >= value.NumField() {", "if enc.told != nil && i < len(engine.sim) && state.simEncodeField(instr, engine.sim[i], value) { continue }"),
		swap("state.enc.encodeInterface(state.b, iv)",
			"had, told := state.b.Len(), state.enc.told; state.enc.encodeInterface(state.b, iv); state.enc.simRemember(iv, state.b, had, told)"),
		swap("encBufferPool.Get().(*encBuffer)", "simBuffer()"),
		swap("encBufferPool.Put(data)", "simKeepBuffer(data)")),
	in("encoding/gob/decoder.go",
		after("type Decoder struct {", "sim *simKnowledge"),
		before("dec.countBuf = make(", "dec.simAdopt(simNoTypes)"),
		before("wire := new(wireType)", "if dec.simRecall(id) { return }\nunread := dec.buf.Bytes()"),
		before("dec.wireType[id] = wire", "dec.simLearn(id, unread)")),
	in("encoding/gob/decode.go", swap("dec.decodeStruct(*enginePtr, value)", "state.dec.decodeStruct(*enginePtr, value)")),
}
