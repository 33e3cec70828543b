package labtest

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"testing"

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

// whyOff says how to turn a stage of the package under test on, or "" if it is on.
func whyOff(stage scenario.Stage) string {
	name, canBeOff := switches[stage]
	if !canBeOff {
		return ""
	}
	if file := trueConstants()[name]; file != "" {
		return fmt.Sprintf("the stage %s is off. To begin it, make %s false in %s/%s", stage, name, folders[stage.Part()], file)
	}
	return ""
}

// checkStarted fails if the -run pattern asks only for stages that are off.
func checkStarted(pattern, part string) error {
	var asked []scenario.Stage
	for _, s := range matching(pattern) {
		if s.Stage.In(scenario.StarterContract()) && (pattern != "" || s.Stage.Part() == part) {
			asked = append(asked, s.Stage)
		}
	}
	isOn := func(stage scenario.Stage) bool { return stage.Part() != part || whyOff(stage) == "" }
	switch tests, _ := filepath.Glob("*_test.go"); { // the pattern is well formed
	case len(asked) == 0 || slices.ContainsFunc(asked, isOn):
	case pattern != "":
		return errors.New(whyOff(asked[0]))
	case len(tests) == 1:
		fmt.Println("testing: warning: no tests to run") // at which go test does not print a bare "ok"
	}
	return nil
}

// skipIfOff reads the source while a test is running, so that go test notes it,
// and does not answer from its cache once the stage is on.
func skipIfOff(t *testing.T, stage scenario.Stage) {
	t.Helper()
	if why := whyOff(stage); why != "" {
		t.Skip(why)
	}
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
