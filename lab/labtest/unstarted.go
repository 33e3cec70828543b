package labtest

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab/scenario"
)

// switches names the constant with which a skeleton keeps a stage off.
var switches = map[scenario.Stage]string{
	scenario.KVServer:          "NotStarted",
	scenario.Controller:        "ControllerNotStarted",
	scenario.ShardKV:           "NotStarted",
	scenario.ShardDeletion:     "DeletionNotStarted",
	scenario.ShardAvailability: "AvailabilityNotStarted",
}

// leaveOutUnstarted adds the stages that are off to the -skip flag. It is an
// error if -run asks for nothing else.
func leaveOutUnstarted(run, skip flag.Value, part string) error {
	places := trueConstants()
	isOff := func(stage scenario.Stage) bool { return stage.Part() == part && places[switches[stage]] != "" }
	chosen := slices.DeleteFunc(matching(run.String()), func(s scenario.Scenario) bool { return !s.Stage.In(scenario.StarterContract()) })
	if len(chosen) > 0 && !slices.ContainsFunc(chosen, func(s scenario.Scenario) bool { return !isOff(s.Stage) }) {
		name := switches[chosen[0].Stage]
		return fmt.Errorf("the stage %s is off. To begin it, make %s false in %s/%s", chosen[0].Stage, name, folder(chosen[0]), places[name])
	}
	patterns := slices.DeleteFunc([]string{skip.String()}, func(pattern string) bool { return pattern == "" })
	for _, stage := range scenario.Stages() {
		if isOff(stage) {
			patterns = append(patterns, "(?i)^"+testName(stage)+"$")
		}
	}
	return skip.Set(strings.Join(patterns, "|"))
}

// trueConstants gives the file of each constant of the package under test that
// is declared true. The student's code is never linked into the test, so it is read.
func trueConstants() map[string]string {
	places := map[string]string{}
	files, _ := filepath.Glob("*.go") // the pattern is well formed
	for _, name := range files {
		file, _ := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution) // the build reports any error
		if file == nil {
			continue
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) > 0 {
				if value, ok := spec.Values[0].(*ast.Ident); ok && value.Name == "true" {
					places[spec.Names[0].Name] = name
				}
			}
		}
	}
	return places
}
