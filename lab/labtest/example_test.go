package labtest_test

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"

	"github.com/raftlab/raftlab/internal/dev/gallery"
)

// tests is a starter's raft/lab_test.go.
const tests = `package raft_test

import (
	"testing"

	"github.com/raftlab/raftlab/lab/labtest"
	"github.com/raftlab/raftlab/lab/scenario"
)

func TestMain(m *testing.M)      { labtest.Main(m, "raft") }
func TestElections(t *testing.T) { labtest.Run(t, scenario.Elections) }
func TestScripts(t *testing.T)   { labtest.Scripts(t) }
`

// stranded is a script of the student's own.
const stranded = `cluster 3
elect n1
isolate n1
propose x at n1
elect n2
propose y
heal
expect all has-not-applied x
`

// The package works only inside a starter. This writes one with the reference in
// it, and runs one scenario and one script there.
func Example() {
	files, err := gallery.Reference().Starter(os.DirFS("../.."))
	if err != nil {
		log.Fatal(err)
	}
	files["raft/lab_test.go"], files["raft/testdata/stranded.trace"] = []byte(tests), []byte(stranded)
	dir, err := os.MkdirTemp("", "starter")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := files.Write(dir); err != nil {
		log.Fatal(err)
	}

	goTest := exec.Command("go", "test", "-trimpath", "-v", "./raft", "-run", "first-leader|stranded")
	goTest.Dir = dir
	output, err := goTest.CombinedOutput()
	if err != nil {
		fmt.Printf("%s", output)
	}
	for _, verdict := range regexp.MustCompile(`[A-Z]+: Test\w+/\S+`).FindAllString(string(output), -1) {
		fmt.Println(verdict)
	}
	// Output:
	// PASS: TestElections/first-leader
	// PASS: TestScripts/stranded
}
