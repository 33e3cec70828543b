package labtest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/raftlab/raftlab/internal/lab/progress"
	"github.com/raftlab/raftlab/internal/lab/suite"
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

// howToTurnOn is for the stages that only a run shows to be off.
var howToTurnOn = map[scenario.Stage]string{
	scenario.Membership: "give your Raft the method ProposeMembers of raftapi.Reconfigurable",
	scenario.Expiry:     "make OptionalStages return true for expiry, in ./kvraft/server.go",
	scenario.Windows:    "make OptionalStages return true for windows, in ./kvraft/server.go",
}

func offMessage(stage scenario.Stage, how string) string {
	return fmt.Sprintf("Nothing was run, because the stage %s is off. To begin it, %s. Then read %s.", stage, how, stage.Handout())
}

// whyOff says how to turn a stage on, or "" if no switch keeps it off.
func whyOff(stage scenario.Stage) string {
	name, canBeOff := switches[stage]
	if !canBeOff {
		return ""
	}
	folder := progress.Folder(stage.Part())
	if file := trueConstants(folder)[name]; file != "" {
		return offMessage(stage, fmt.Sprintf("make %s false in %s/%s", name, folder, file))
	}
	return ""
}

// endAsOff ends a test that the worker has skipped. If -run asks for no stage
// that is always on, the test fails, so that go test does not print "ok".
func endAsOff(t *testing.T, stage scenario.Stage) {
	t.Helper()
	why := offMessage(stage, howToTurnOn[stage])
	chosen := chosenScenarios(session.pattern, session.part)
	isRequired := func(s scenario.Scenario) bool { return howToTurnOn[s.Stage] == "" }
	if i := slices.IndexFunc(chosen, func(s scenario.Scenario) bool { return s.Stage == stage }); i >= 0 && !slices.ContainsFunc(chosen, isRequired) {
		if _, name := suite.GoTest(chosen[i]); strings.HasSuffix(t.Name(), "/"+name) { // once is enough
			stop(t, why)
		}
	}
	t.Skip(why)
}

// skipIfOff reads the source while a test is running, so that go test notes it,
// and does not answer from its cache once the stage is on.
func skipIfOff(t *testing.T, stage scenario.Stage) {
	t.Helper()
	if why := whyOff(stage); why != "" {
		t.Skip(why)
	}
}

// trueConstants gives the file of each constant of a package that
// is declared true. The student's code is never linked into the test, so it is read.
func trueConstants(folder string) map[string]string {
	places := map[string]string{}
	files, _ := filepath.Glob(filepath.Join(moduleRoot, folder, "*.go")) // the pattern is well formed
	for _, name := range files {
		file, _ := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution) // the build reports any error
		if file == nil {
			continue
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) > 0 {
				if value, ok := spec.Values[0].(*ast.Ident); ok && value.Name == "true" {
					places[spec.Names[0].Name] = filepath.Base(name)
				}
			}
		}
	}
	return places
}
