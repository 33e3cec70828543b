package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/delivery"
	"github.com/raftlab/raftlab/internal/view/transcript"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

func traceCommand() *cobra.Command {
	trace := &cobra.Command{
		Use:     "trace",
		Short:   "Play lessons and scripts on real servers",
		Example: "  raftlab trace list\n  raftlab trace run balance-110-115",
	}
	makeGroup(trace)
	trace.AddCommand(traceListCommand(), traceRunCommand(), traceStepCommand(), traceShowCommand(), traceSiteCommand())
	return trace
}

func traceListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the lessons in teaching order",
		Example: "  raftlab trace list | grep expiry",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, lesson := range traces.Lessons() {
				fmt.Fprintf(table, "%s\t%s\t%s\n", lesson.Name, lesson.Topic, lesson.Question)
			}
			return table.Flush()
		},
	}
}

func traceShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show NAME",
		Short:             "Print a lesson's script, to read or to edit",
		Example:           "  raftlab trace show balance-110-115 > mine.trace",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeLesson,
		RunE: func(cmd *cobra.Command, args []string) error {
			lesson, err := traces.Find(args[0])
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(lesson.Script)
			return err
		},
	}
}

func traceRunCommand() *cobra.Command {
	var recordPath string
	var html pageFlag
	var on onFlag
	var chosen transcript.Options
	var debug debugFlags
	run := &cobra.Command{
		Use:   "run NAME|FILE",
		Short: "Play a lesson or a script, describe what happens, and check the result",
		Long: `Play a lesson or a script, describe what happens, and check the result.

NAME is a lesson from raftlab trace list. FILE is a script, or the saved record of
a run. If a file has the same name as a lesson, write ./NAME to choose the file.

A run of a student's code is shown event by event. So is any run when you give
--node, --from, --to, --show or --fields.

Exit status:
  0  everything happened as the script expects
  1  something did not
  2  the script or the record cannot be read
  3  something could not be checked, such as an exact term on your own code`,
		Example: "  raftlab trace run balance-110-115\n  raftlab trace run mine.trace --record mine.jsonl --html mine.html\n" +
			"  raftlab trace run figure-8 --on my-raft\n" +
			"  raftlab trace run records/kv-lossy-1.jsonl --node n2 --node c3 --from 1.2s --to 1.5s",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeLesson,
		RunE: func(cmd *cobra.Command, args []string) error {
			if debug.isWanted() {
				return debugTrace(cmd, args[0], on, debug)
			}
			return runTrace(cmd, args[0], on, recordPath, html, chosen)
		},
	}
	run.Flags().StringVar(&recordPath, "record", "", "also save the run's record to `OUT`, as JSON Lines")
	run.Flags().StringSliceVar(&chosen.Nodes, "node", nil, "show only the server or client with this `name`; may be repeated")
	run.Flags().Var((*virtualTime)(&chosen.From), "from", "begin at this virtual time, such as 1.2s")
	run.Flags().Var((*virtualTime)(&chosen.To), "to", "end at this virtual time")
	run.Flags().StringVar(&chosen.Show, "show", "", "`what` to show: "+strings.Join(transcript.Levels, ", ")+" (default folded: everything except heartbeats)")
	run.Flags().BoolVar(&chosen.Fields, "fields", false, "also show each change to the other fields of a student's structs")
	html.addTo(run)
	on.addTo(run)
	debug.addTo(run, "record", "html")
	return run
}

func debugTrace(cmd *cobra.Command, source string, on onFlag, debug debugFlags) error {
	if on.path == "" {
		return errors.New("--debug stops in your own code, so it needs --on PATH")
	}
	job, _, err := on.job(source)
	if err != nil {
		return err
	}
	return debug.run(cmd, on.submissionFlags, on.path, job)
}

// virtualTime is a flag that takes "1.2s", "1200ms" or "1.2".
type virtualTime time.Duration

func (*virtualTime) Type() string { return "time" }

func (t *virtualTime) String() string {
	if *t == 0 {
		return ""
	}
	return time.Duration(*t).String()
}

func (t *virtualTime) Set(text string) error {
	if !strings.ContainsFunc(text, unicode.IsLetter) {
		text += "s"
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return errors.New("it must be a time since the run began, such as 1.2s")
	}
	*t = virtualTime(parsed)
	return nil
}

func runTrace(cmd *cobra.Command, source string, on onFlag, recordPath string, html pageFlag, chosen transcript.Options) error {
	stdout := cmd.OutOrStdout()
	if err := cmp.Or(fileio.Spare(recordPath, recordEndings, source, on.path), html.spares(source, recordPath, on.path)); err != nil {
		return err
	}
	played, err := on.load(cmd, source)
	if err != nil {
		return err
	}
	if err := transcript.Tell(stdout, played, chosen); err != nil {
		return err
	}
	if recordPath != "" {
		if err := delivery.SaveRecord(recordPath, played); err != nil {
			return err
		}
	}
	if err := html.save(played); err != nil {
		return err
	}
	if played.Cut {
		fmt.Fprintln(stdout, "\nThe record is cut off here.")
	}
	switch verdict := traces.Verdict(played); {
	case verdict == record.Fail:
		return exitFailed
	case verdict == record.Inconclusive, played.Cut:
		return exitInconclusive
	default:
		return nil
	}
}

func completeLesson(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var names []cobra.Completion
	for _, lesson := range traces.Lessons() {
		names = append(names, cobra.CompletionWithDesc(lesson.Name, lesson.Question))
	}
	return names, cobra.ShellCompDirectiveDefault
}
