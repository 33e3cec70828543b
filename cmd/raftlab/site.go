package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/internal/view/engine"
	"github.com/raftlab/raftlab/internal/view/live"
	"github.com/raftlab/raftlab/internal/view/page"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/traces"
)

func traceSiteCommand() *cobra.Command {
	var on onFlag
	var test suite.Job
	site := &cobra.Command{
		Use:   "site {DIR | --on PATH [NAME|FILE]}",
		Short: "Write every lesson as a web page, or play with your own code in the browser",
		Long: `Write every lesson as a web page, or play with your own code in the browser.

With DIR, it writes the lessons, an index and a playground into that folder. You can
open the pages with no web server. The playground needs an engine, which runs the
servers in your browser. A raftlab from a release archive includes the engine. Any
other raftlab builds it with Go; without Go, the pages only play recordings.

With --on, it writes nothing. It runs the playground on your own code, and prints an
address that only this computer can open. Each time you save a file, the page plays
its script again. The page starts with an empty cluster, unless you name a lesson or
a script, or give --test and --seed. Press Ctrl-C to stop.

See docs/reference/playground.md for more.`,
		Example: `  raftlab trace site lessons
  raftlab trace site --on my-raft
  raftlab trace site --on my-raft --test replication/random --seed 7`,
		Args: func(cmd *cobra.Command, args []string) error {
			isSet := cmd.Flags().Changed
			switch {
			case on.path == "" && (len(args) != 1 || cmd.Flags().NFlag() > 0):
				return errors.New("trace site takes either a folder to write, with no flags, or --on PATH to run your own code")
			case len(args) > 1 || len(args) == 1 && test.Scenario != "":
				return errors.New("the first page can play one lesson, one script or one --test")
			case test.Scenario == "" && (isSet("seed") || isSet("race") || isSet("without")):
				return errors.New("--seed, --race and --without need --test")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if on.path == "" {
				return writeSite(cmd, args[0])
			}
			first, err := firstPage(on, args, test)
			if err != nil {
				return err
			}
			return serveSite(cmd, on, first)
		},
	}
	on.addTo(site)
	site.Flag("on").Usage = "serve the playground, with the submission at this `path` in place of the reference"
	addTestFlags(site, &test)
	return site
}

func writeSite(cmd *cobra.Command, folder string) error {
	site, err := page.SaveSite(folder, traces.Lessons(), func() ([]byte, error) {
		if !engine.Prebuilt {
			cmd.PrintErrln("raftlab: building the playground's engine, which takes up to a minute the first time")
		}
		return engine.Build(cmd.Context())
	})
	if err != nil {
		return err
	}
	if site.Missing != nil {
		cmd.PrintErrln("raftlab: the pages can only play recordings, because the playground's engine is missing:", fileio.PrintableText(site.Missing.Error()))
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), fileio.PrintableLine(site.Index))
	return err
}

// firstPage refuses a script or a test that no code could play.
func firstPage(on onFlag, args []string, test suite.Job) (first live.First, err error) {
	if first.Test = test; test.Scenario != "" {
		_, err = scenario.Find(test.Scenario)
	} else if len(args) == 1 {
		first.Name = args[0]
		_, first.Script, err = on.job(args[0])
	}
	return first, err
}

func serveSite(cmd *cobra.Command, on onFlag, first live.First) error {
	return on.use(cmd, on.path, runtime.GOMAXPROCS(0), func(grader *grade.Grader, source submission.Source) error {
		server, err := live.Listen(live.Code{Grader: grader, Source: source, Env: on.env}, first)
		if err != nil {
			return err
		}
		cmd.PrintErrln("raftlab: open this address in your browser. The first page takes a moment to build. Ctrl-C stops the server.")
		fmt.Fprintln(cmd.OutOrStdout(), server.URL)
		return server.Serve(cmd.Context())
	})
}
