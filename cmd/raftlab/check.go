package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/view/judgement"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/linearizability/historyfile"
)

type checkFlags struct {
	model, initial, format, html string
	steps                        int64
	mebibytes                    uint32
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Check whether a recorded history is linearizable",
		Long: `Check whether a recorded history is linearizable. If it is not, explain why.

A history lists the clients' operations. It is linearizable if each operation seems
to happen at one instant between its call and its return.

FILE is a raftlab record, a Jepsen history (EDN, JSON or a text log), or a Porcupine
KV log. Give - to read standard input. You can also write a history as JSON Lines,
with one event on each line, in the order in which they happened:

  {"process": "alice", "type": "invoke", "f": "put", "key": "name", "value": "A"}
  {"process": "alice", "type": "ok", "f": "put"}

"type" is invoke, ok, fail (the operation never ran) or info (its outcome is unknown).
"f" is get, put, append, add, withdraw, read, write or cas.

Exit status:
  0  the history is linearizable
  1  it is not
  2  the input cannot be read
  3  the check reached --max-steps or --max-memory before it had an answer

See docs/reference/check.md for more.`,
		Example: `  raftlab check history.jsonl
  raftlab check history.edn --initial 0 --html why.html
  gunzip -c jepsen.log.gz | raftlab check - --format json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("check takes one FILE, or - for standard input")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	set := cmd.Flags()
	set.StringVar(&flags.model, "model", "", "kv, versioned or register (default: the operations choose)")
	set.StringVar(&flags.initial, "initial", "", "the `value` that every key holds at first (default: empty)")
	set.StringVar(&flags.format, "format", "text", "text or json")
	set.StringVar(&flags.html, "html", "", "also draw the result in this `file`")
	set.Int64Var(&flags.steps, "max-steps", linearizability.DefaultSteps, "budget for each key, in `steps` of the model")
	set.Uint32Var(&flags.mebibytes, "max-memory", linearizability.DefaultMemory>>20, "budget for the search's memory, in `MiB`")
	return cmd
}

func (f checkFlags) run(cmd *cobra.Command, path string) error {
	write, known := map[string]func(judgement.Report, io.Writer) error{
		"text": judgement.Report.WriteText,
		"json": judgement.Report.WriteJSON,
	}[strings.ToLower(f.format)]
	switch {
	case !known:
		return fmt.Errorf("unknown format %q: use text or json", f.format)
	case f.steps < 1 || f.mebibytes < 1:
		return errors.New("--max-steps and --max-memory must be at least 1")
	case fileio.Spare(f.html, nil, path) != nil, path == "-" && isOpenOn(cmd.InOrStdin(), f.html):
		return fmt.Errorf("--html %s would overwrite the history", fileio.PrintableLine(f.html))
	}

	report, err := untilInterrupted(cmd.Context(), func() (judgement.Report, error) { return f.judge(cmd, path) })
	if err != nil {
		return err
	}
	if err := write(report, cmd.OutOrStdout()); err != nil {
		return err
	}
	if f.html != "" {
		if err := fileio.Write(f.html, report.WriteHTML); err != nil {
			return err
		}
	}
	switch report.Result.Verdict {
	case linearizability.Linearizable:
		return nil
	case linearizability.NotLinearizable:
		return exitFailed
	default:
		return exitInconclusive
	}
}

func (f checkFlags) judge(cmd *cobra.Command, path string) (report judgement.Report, err error) {
	// Most of the heap is the history, which stays: it needs no room to double.
	// The longer it is, the smaller the share that the check's garbage needs.
	const gcPercent, longGCPercent, long = 50, 20, 500_000
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))

	if f.initial == "nil" {
		f.initial = ""
	}
	reading := historyfile.Options{NilIsUnobserved: f.initial != ""}
	if f.model != "" {
		if reading.Model, err = historyfile.ParseModel(f.model); err != nil {
			return report, err
		}
	}
	if report, err = judgement.Load(path, cmd.InOrStdin(), reading); err != nil {
		return report, err
	}
	if len(report.File.History) > long {
		debug.SetGCPercent(longGCPercent)
	}
	report.Judge(linearizability.Options{
		Initial: f.initial, Steps: f.steps, Memory: int64(f.mebibytes) << 20,
		Progress: checkProgress(cmd.ErrOrStderr()),
	})
	return report, nil
}

// checkProgress prints a line a second at most, so a quick check prints none.
func checkProgress(w io.Writer) func(linearizability.Progress) {
	last := time.Now()
	return func(p linearizability.Progress) {
		if time.Since(last) >= time.Second {
			last = time.Now()
			fmt.Fprintf(w, "checking key %.40q: %d of %d keys decided, %d million steps\n", p.Key, p.Decided, p.Keys, p.Steps/1e6)
		}
	}
}

// isOpenOn reports whether r reads the file at path.
func isOpenOn(r io.Reader, path string) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	open, errOpen := file.Stat()
	named, errNamed := os.Stat(path)
	return errOpen == nil && errNamed == nil && os.SameFile(open, named)
}
