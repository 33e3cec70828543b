package hunt

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/raftlab/raftlab/lab/internal/plan"
	"github.com/raftlab/raftlab/lab/runner"
)

const (
	format  = "raftlab-hunt"
	version = 1

	maxFailures = 20
	// maxMemory is many times what a hunt writes.
	maxMemory = 16 << 20
)

// memory is what one hunt leaves for the next.
type memory struct {
	Format     string     `json:"format"`
	Version    int        `json:"version"`
	Runs       int        `json:"runs"`
	Failures   []run      `json:"failures,omitempty"`
	Kept       []*kept    `json:"kept,omitempty"`
	Placements placements `json:"placements,omitzero"`
}

type run struct {
	Test string `json:"test"`
	Seed uint64 `json:"seed"`
	Plan string `json:"plan,omitempty"`
}

func runOf(job runner.Job) run { return run{job.Scenario, job.Seed, job.Plan} }

func (r run) job() runner.Job { return runner.Job{Scenario: r.Test, Seed: r.Seed, Plan: r.Plan} }

// kept is a run that reached something new.
type kept struct {
	run
	Novelty int `json:"novelty"`
	Tries   int `json:"tries,omitempty"`
}

// placements is how far an exhaustive hunt has come.
type placements struct {
	Of   string         `json:"of"`
	Done map[string]int `json:"done"`
}

func recall(name string) (*memory, error) {
	info, err := os.Stat(name)
	if name == "" || errors.Is(err, fs.ErrNotExist) {
		return &memory{Format: format, Version: version}, nil
	}
	if err == nil && info.Size() > maxMemory {
		return nil, fmt.Errorf("%s is no hunt's file: it is larger than %d MiB", name, maxMemory>>20)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	m, err := decode(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil {
		return nil, fmt.Errorf("%s: %w; remove it to hunt afresh", name, err)
	}
	return m, nil
}

func decode(data []byte) (*memory, error) {
	m := new(memory)
	err := json.Unmarshal(data, m)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	switch {
	case m.Format != format:
		return nil, errors.New("this is not a file that a hunt has written")
	case m.Version > version:
		return nil, fmt.Errorf("it has version %d, and this raftlab reads up to %d", m.Version, version)
	case err != nil:
		return nil, err
	}
	runs := slices.Clone(m.Failures)
	for _, k := range m.Kept {
		if k == nil || k.Plan == "" {
			return nil, errors.New("a kept run has no plan")
		}
		runs = append(runs, k.run)
	}
	for _, r := range runs {
		if steps, err := plan.Parse(r.Plan); err != nil || r.Plan != "" && len(steps) == 0 {
			return nil, cmp.Or(err, errors.New("a plan has no steps"))
		}
	}
	return m, nil
}

func (m *memory) rememberFailure(job runner.Job) {
	if failure := runOf(job); !slices.Contains(m.Failures, failure) {
		m.Failures = append([]run{failure}, m.Failures[:min(len(m.Failures), maxFailures-1)]...)
	}
}

// save replaces the file in one step, so that an interrupt cannot spoil it.
func (m *memory) save(name string) error {
	if name == "" {
		return nil
	}
	data, err := json.MarshalIndent(m, "", " ")
	if err != nil {
		return err
	}
	draft := fmt.Sprintf("%s.%d.tmp", name, os.Getpid())
	defer os.Remove(draft)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(draft, append(data, '\n'), 0o666)); err != nil {
		return err
	}
	return os.Rename(draft, name)
}
