package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// makeGroup is for a command that only holds others. Left alone, cobra would
// answer a misspelt subcommand with help and success.
func makeGroup(group *cobra.Command) {
	group.Args = cobra.ArbitraryArgs
	group.SuggestionsMinimumDistance = 2
	group.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		return unknownCommand(cmd, args[0])
	}
}

func unknownCommand(group *cobra.Command, name string) error {
	if near := group.SuggestionsFor(name); len(near) > 0 {
		return fmt.Errorf("unknown command %q for %s; did you mean %q?", name, group.Name(), near[0])
	}
	return fmt.Errorf("unknown command %q for %s; see %s --help", name, group.Name(), group.CommandPath())
}

// addBuiltins adds cobra's help and completion, and holds them to the rules of
// the other commands. Completion takes root's output now, so set that first.
func addBuiltins(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  raftlab help trace run"
			cmd.Args = knownTopic
		case "completion":
			cmd.Example = "  source <(raftlab completion bash)"
			makeGroup(cmd)
			for _, shell := range cmd.Commands() {
				shell.Example = "  " + shell.CommandPath() + " --no-descriptions"
			}
		}
	}
}

func knownTopic(help *cobra.Command, args []string) error {
	topic, rest, err := help.Root().Find(args)
	if err == nil && len(rest) > 0 && topic.HasSubCommands() {
		return unknownCommand(topic, rest[0])
	}
	return err
}
