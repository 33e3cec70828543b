// Package worker is the process in which a student's code runs: one scenario
// and one seed, or in a hunt several in turn. Package suite builds and starts it.
package worker

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc/labgob"
)

// token marks what the worker itself writes. The overlay has taken it out of the environment.
var token = sim.Token()

// Main runs the job on the command line against impl, and exits. It knows the tests
// of those packages below lab/tests that the program imports.
func Main(impl lab.Implementation) {
	var job wire.Job
	var later []wire.Job
	must(json.Unmarshal([]byte(os.Args[len(os.Args)-1]), &job))
	if job.Shared {
		must(json.NewDecoder(os.Stdin).Decode(&later))
	}
	if job.Scenario == "" { // the suite only asks whether the program gets this far
		finish(wire.Verdict{Result: lab.Result{Status: record.Pass}})
	}
	if job.ByHand {
		runByHand(job, impl)
	}
	captureOutput(job)
	sim.Outside(func() { watch(job) })

	verdict := run(job, impl)
	for _, next := range later {
		// The goroutines of earlier runs are never freed.
		if verdict.Status != record.Pass || memoryInUse() > job.Limits.Memory/3 {
			break
		}
		sendVerdict(verdict)
		sim.Restart(next.Seed)
		verdict = run(next, impl)
	}
	finish(verdict)
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "this program is started by the lab's tests, not by hand:", err)
		os.Exit(2)
	}
}

func run(job wire.Job, impl lab.Implementation) (verdict wire.Verdict) {
	options := scenario.Options{Seed: job.Seed, Skip: job.Skip, Code: job.Code}
	if job.Cover {
		options.Saw = func(state uint32) { verdict.States = append(verdict.States, state) }
	}
	if job.Record {
		options.Sink = func(e record.Event) { send(wire.Frame{Event: &e}) }
	}
	if job.Watch != nil {
		options.Sink = startProbes(job, &verdict)
	}
	if job.Scenario == wire.Calibration {
		verdict.Result = calibrate(impl, options)
	} else {
		verdict.Result, verdict.Moves = scenarioOf(job, impl.Contract).Run(impl, options)
	}
	verdict.Warnings = append(verdict.Warnings, warnings(job.Code)...)
	if job.Cover {
		verdict.Counts = sim.Counts()
	}
	return verdict
}

func runByHand(job wire.Job, impl lab.Implementation) {
	sim.Setup(isStudents(job.Code), func(_ string, _ int64, text []byte) { write(text) })
	options := scenario.Options{Seed: job.Seed, Skip: job.Skip, Code: job.Code}
	if job.Pause > 0 {
		options.Sink = func(e record.Event) {
			if e.Seq == job.Pause {
				pauseForDebugger()
			}
		}
	}
	result, _ := scenarioOf(job, impl.Contract).Run(impl, options)
	if fmt.Printf("%s %s (seed %d), digest %s\n", result.Status, job.Scenario, job.Seed, result.Digest); result.Cause != nil {
		fmt.Println(result.Cause)
	}
	syscall.Exit(0)
}

// pauseForDebugger is [wire.PauseFunction].
//
//go:noinline
func pauseForDebugger() {}

func isStudents(code lab.Code) func(file string) bool {
	return func(file string) bool {
		_, students := code.Path(file)
		return students
	}
}

// warnings are those that only the process as a whole can give.
func warnings(code lab.Code) (all []record.Check) {
	at := func(file string, line int) []record.Remark {
		if path, isStudents := code.Path(file); isStudents {
			return []record.Remark{{At: record.Place{File: path, Line: line}}}
		}
		return nil
	}
	for _, warning := range labgob.Warnings() {
		check := record.Labgob.Warning("%s", warning.Text)
		check.Where, check.Seen.Key = at(warning.File, warning.Line), warning.Field
		all = append(all, *check)
	}
	if loop, found := sim.Polling(); found {
		check := record.Polling.Warning("a loop runs again and again without waiting, which would keep a real processor busy")
		check.Where = at(loop.File, loop.Line)
		all = append(all, *check)
	}
	return all
}

func scenarioOf(job wire.Job, contract lab.Contract) scenario.Scenario {
	if job.Script == "" {
		chosen, err := scenario.Find(job.Scenario)
		must(err)
		return chosen
	}
	var chosen scenario.Scenario
	steps, fault := script.Parse(job.Script)
	if fault == nil {
		chosen, fault = scenario.OfScript(steps, contract)
	}
	if fault != nil {
		must(fault.In("the script"))
	}
	return chosen
}

// sendVerdict leaves out a frame's other fields, as package json takes long to prepare for their types.
func sendVerdict(verdict wire.Verdict) {
	flush()
	write(encode(nil, struct {
		Verdict *wire.Verdict `json:"verdict"`
	}{&verdict}))
}

func finish(verdict wire.Verdict) {
	sendVerdict(verdict)
	syscall.Exit(0) // unlike os.Exit, it does not linger under -race
}

// send writes a frame at once, so that a panic cannot lose it.
func send(frame wire.Frame) {
	flush()
	write(encode(nil, frame))
}

// unsent holds a probed run's frames, which are many and small. No worker with the
// race detector has any.
var unsent []byte

func sendSoon(frame wire.Frame) {
	if unsent = encode(unsent, frame); len(unsent) > 64<<10 {
		sendUnsent()
	}
}

func flush() {
	probe.Flush()
	sendUnsent()
}

//go:norace
func sendUnsent() {
	if len(unsent) > 0 {
		write(unsent)
		unsent = unsent[:0]
	}
}

func encode(buffer []byte, frame any) []byte {
	text, err := json.Marshal(frame)
	if err != nil {
		panic(err)
	}
	return append(append(append(buffer, "\n"+token...), text...), '\n')
}

// write goes past os.Stdout, which the student may have changed, and whose
// lock would hide races from the detector.
func write(data []byte) {
	for len(data) > 0 {
		n, err := syscall.Write(syscall.Stdout, data)
		if err != nil && err != syscall.EINTR {
			syscall.Exit(1) // the suite has gone
		}
		data = data[max(n, 0):]
	}
}

// captureOutput has what the student prints go into the record, or nowhere.
func captureOutput(job wire.Job) {
	out := &printer{began: time.Now().UnixNano()}
	if job.Record {
		out.room = wire.MaxPrinted
	}
	sim.Setup(isStudents(job.Code), out.print)
}

type printer struct {
	began int64
	room  int
}

// print needs no lock, as the overlay runs one goroutine at a time.
//
//go:norace
func (p *printer) print(owner string, now int64, text []byte) {
	if p.room <= 0 {
		return
	}
	text = text[:min(len(text), p.room)]
	p.room -= len(text) + 32
	line := append([]byte("\n"+wire.PrintMark), owner...)
	line = strconv.AppendUint(append(line, ' '), sim.Running(), 10)
	line = strconv.AppendInt(append(line, ' '), now-p.began, 10)
	line = strconv.AppendQuote(append(line, ' '), string(text))
	sendUnsent() // or the print would overtake what came before it
	write(append(line, '\n'))
}
