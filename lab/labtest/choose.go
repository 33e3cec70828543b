package labtest

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/progress"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

// noTests makes go test add "[no tests to run]" to its line for a package. The
// package must not call m.Run then, or go test would keep that line in its cache.
const noTests = "testing: warning: no tests to run"

// checkChoice refuses a command that would run nothing, and so print "ok".
func checkChoice(pattern, part string) error {
	if slices.Contains(noneOnPurpose, pattern) || flag.Lookup("test.list").Value.String() != "" {
		return nil
	}
	asked := matching(pattern)
	here := slices.DeleteFunc(slices.Clone(asked), func(s scenario.Scenario) bool { return s.Stage.Part() != part })
	switch {
	case len(chosenScenarios(pattern, part)) > 0, namesTestIn(".", pattern), namesScriptIn(".", pattern):
		return nil
	case len(here) > 0 && (isAlone() || pattern != "" && len(here) == len(asked)):
		return errors.New(whyOff(here[0].Stage))
	case len(asked) == 0 && !namesTestIn(everyPackage, pattern):
		return unknownName(pattern, part)
	case isAlone():
		return elsewhere(pattern, part)
	}
	return errOtherPackage
}

// errOtherPackage says that the command is sound, and its tests are in another package.
var errOtherPackage = errors.New(noTests)

func nothingRun(because string, args ...any) error {
	return errors.New("Nothing was run, because " + fmt.Sprintf(because, args...))
}

// noneOnPurpose has the usual ways to ask for no test, as before a benchmark.
var noneOnPurpose = []string{"^$", "NONE"}

// elsewhere is for a pattern that names only tests of other packages.
func elsewhere(pattern, part string) error {
	folders, _ := filepath.Glob(everyPackage) // the pattern is well formed
	for _, dir := range folders {
		folder := "./" + filepath.Base(dir)
		isThere := func(s scenario.Scenario) bool { return progress.Folder(s.Stage.Part()) == folder }
		if slices.ContainsFunc(matching(pattern), isThere) || namesTestIn(dir, pattern) || namesScriptIn(dir, pattern) {
			return nothingRun("-run %s names no test of %s. Run this instead:\n  go test %s -run %[1]s", quoted(pattern), progress.Folder(part), folder)
		}
	}
	return nothingRun("there is no .trace file in %s/%s.", progress.Folder(part), scriptsFolder)
}

// unknownName suggests the nearest name, or else lists the steps.
func unknownName(pattern, part string) error {
	complaint := fmt.Sprintf("-run %s matches no stage, step or test.", quoted(pattern))
	if name, test := suite.Nearest(pattern, append(allTests(), scriptTests(everyPackage)...)); name != "" {
		return nothingRun("%s Did you mean %s?\n  %s", complaint, name, goTest(cmp.Or(test.Stage.Part(), part), name, false))
	}
	var steps strings.Builder
	for _, stage := range progress.InOrder() {
		for _, step := range stage.Steps() {
			if stage.Part() == part {
				fmt.Fprintf(&steps, "\n  %-20s %s", step.Name, step.Title)
			}
		}
	}
	return nothingRun("%s The steps of %s are:%s", complaint, progress.Folder(part), &steps)
}

// selectScenarios widens the -run flag, so that it also takes the name of a
// stage, a step or a scenario as the handouts write it.
func selectScenarios(run flag.Value) error {
	pattern := run.String()
	if pattern == "" {
		return nil
	}
	var tests []string
	for _, s := range matching(pattern) {
		if whyOff(s.Stage) == "" {
			test, subtest := suite.GoTest(s)
			tests = append(tests, "(?i)^"+test+"$/^"+regexp.QuoteMeta(subtest)+"$")
		}
	}
	if namesTestIn(".", pattern) {
		tests = append(tests, pattern)
	}
	return run.Set(cmp.Or(strings.Join(tests, "|"), noneOnPurpose[0]))
}

// chosenScenarios returns those of a part that the -run flag selects, and that no switch keeps off.
func chosenScenarios(pattern, part string) []scenario.Scenario {
	return slices.DeleteFunc(matching(pattern), func(s scenario.Scenario) bool { return s.Stage.Part() != part || whyOff(s.Stage) != "" })
}

// matching returns the scenarios and the scripts that a pattern names. One script
// has no name, so that -run may ask for scripts before there are any.
func matching(pattern string) []scenario.Scenario {
	found, _ := suite.Select(pattern, append(append(allTests(), scriptTest(suite.ScriptExtension)), scriptTests(everyPackage)...)) // a bad pattern matches nothing
	return found
}

func namesScriptIn(folders, pattern string) bool {
	asked := matching(pattern)
	return slices.ContainsFunc(scriptTests(folders), func(script scenario.Scenario) bool {
		return slices.ContainsFunc(asked, func(s scenario.Scenario) bool { return s.Name == script.Name })
	})
}

var testFunction = regexp.MustCompile(`(?m)^func ((?:Test|Fuzz|Example)\w*)\(`)

// namesTestIn reports whether pattern selects a Go test that the student has written.
func namesTestIn(folders, pattern string) bool {
	top, _, _ := strings.Cut(pattern, "/")
	expression, err := regexp.Compile(top)
	if err != nil {
		return false
	}
	files, _ := filepath.Glob(filepath.Join(folders, "*_test.go")) // the pattern is well formed
	for _, file := range files {
		source, _ := os.ReadFile(file) // a file that cannot be read has no tests
		for _, match := range testFunction.FindAllSubmatch(source, -1) {
			if !isLabsTest(string(match[1])) && expression.Match(match[1]) {
				return true
			}
		}
	}
	return false
}

func isLabsTest(function string) bool {
	return function == "TestMain" || slices.ContainsFunc(append(scenario.Stages(), suite.ScriptStage), func(stage scenario.Stage) bool {
		test, _ := suite.GoTest(scenario.Scenario{Stage: stage})
		return strings.EqualFold(test, function)
	})
}

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }
