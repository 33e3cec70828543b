package labtest

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/raftlab/raftlab/internal/lab/progress"
	"github.com/raftlab/raftlab/lab/scenario"
)

const memoryVersion = 1

// memory holds the results of one package's tests from one command to the next.
// Each package has a file of its own, because go test runs packages side by side.
type memory struct {
	Version int                    `json:"version"`
	Tests   map[string]*remembered `json:"tests"`

	mu         sync.Mutex
	part, code string
}

// remembered is what the runs of one test have shown. It passes if it has no failures.
type remembered struct {
	// Code is a hash of the code that it last ran on.
	Code string `json:"code"`
	// Failures stay until the same run passes: a pass on seed 1 says nothing about seed 7.
	Failures []failedRun `json:"failures,omitempty"`

	isNew bool
}

type failedRun struct {
	Seed   uint64 `json:"seed"`
	Race   bool   `json:"race,omitempty"` // only the race detector sees it
	Record string `json:"record,omitempty"`
}

func memoryFile(part string) string {
	return filepath.Join(moduleRoot, recordsFolder, "progress-"+part+".json")
}

// recall starts afresh if the file is missing or unreadable. Running the tests brings all of it back.
func recall(part string) *memory {
	m := &memory{part: part, code: hashCode(part)}
	if text, err := os.ReadFile(memoryFile(part)); err != nil || json.Unmarshal(text, m) != nil || m.Version != memoryVersion || m.Tests == nil {
		m.Version, m.Tests = memoryVersion, map[string]*remembered{}
	}
	return m
}

// hashCode covers the student's code that a part's tests run.
func hashCode(part string) string {
	folders := []string{progress.Folder(part)}
	if part != scenario.KVServer.Part() {
		folders = append(folders, progress.Folder(scenario.Elections.Part()))
	}
	hash := sha256.New()
	for _, folder := range slices.Compact(folders) {
		_ = filepath.WalkDir(filepath.Join(moduleRoot, folder), func(path string, _ fs.DirEntry, _ error) error {
			if filepath.Ext(path) == ".go" && !isTestFile(path) {
				source, _ := os.ReadFile(path) // the build reports a file that cannot be read
				hash.Write(source)
			}
			return nil
		})
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

func (m *memory) change(test string, edit func(*remembered)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Tests[test] == nil {
		m.Tests[test] = &remembered{}
	}
	m.Tests[test].Code, m.Tests[test].isNew = m.code, true
	edit(m.Tests[test])
}

// passed forgets the failure of this run, if it had one, and removes its record.
func (m *memory) passed(test string, seed uint64) {
	m.change(test, func(r *remembered) {
		saved := recordName(test, seed)
		if i := slices.IndexFunc(r.Failures, func(f failedRun) bool { return f.Seed == seed }); i >= 0 {
			if r.Failures[i].Race && !underRaceDetector() {
				return
			}
			if r.Failures[i].Record != "" {
				saved = filepath.Base(r.Failures[i].Record)
			}
			r.Failures = slices.Delete(r.Failures, i, i+1)
		}
		_ = os.Remove(filepath.Join(moduleRoot, recordsFolder, saved)) // most runs have none
	})
}

func (m *memory) failed(test string, run failedRun) {
	m.change(test, func(r *remembered) {
		r.Failures = slices.Insert(slices.DeleteFunc(r.Failures, func(f failedRun) bool { return f.Seed == run.Seed }), 0, run)
	})
}

// forget is for a stage that has been turned off again.
func (m *memory) forget(stage scenario.Stage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range testsOf(stage) {
		delete(m.Tests, s.Name)
	}
}

// save replaces the file in one step, since another package may be reading it.
func (m *memory) save() error {
	text, err := json.MarshalIndent(m, "", " ")
	if err != nil {
		return err
	}
	file := memoryFile(m.part)
	partial := fmt.Sprintf("%s.%d", file, os.Getpid())
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(partial, text, 0o666)); err != nil {
		return err
	}
	return os.Rename(partial, file)
}

// result returns what is known of a test.
func (m *memory) result(s scenario.Scenario) (result progress.Result, known bool) {
	r := m.Tests[s.Name]
	switch {
	case r == nil:
		return result, false
	case r.Code != m.code:
		result.Age = progress.OlderCode
	case !r.isNew:
		result.Age = progress.SameCode
	}
	result.Passed = len(r.Failures) == 0
	isUsual := func(f failedRun) bool { return slices.Contains(s.Seeds(1), f.Seed) && (!f.Race || underRaceDetector()) }
	if !result.Passed && !slices.ContainsFunc(r.Failures, isUsual) {
		result.Replay = fmt.Sprintf("%s -seed %d", goTest(s.Stage.Part(), s.Name, r.Failures[0].Race), r.Failures[0].Seed)
	}
	return result, true
}
