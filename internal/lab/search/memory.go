package search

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

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
)

const (
	format  = "raftlab-hunt"
	version = 2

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

	// dropped says why each run that was left out on reading cannot be played.
	dropped []string
}

type run struct {
	Test string `json:"test"`
	Seed uint64 `json:"seed"`
	// Script is set for a run of a search.
	Script string `json:"script,omitempty"`
	// Plan stood for it in version 1.
	Plan string `json:"plan,omitempty"`
}

func runOf(job suite.Job) run {
	r := run{Test: job.Scenario, Seed: job.Seed}
	if job.Script != nil {
		r.Script = job.Script.String()
	}
	return r
}

func (r run) job() suite.Job {
	steps, _ := script.Parse(r.Script) // decode has checked it, and an empty one gives nil
	return suite.Job{Scenario: r.Test, Seed: r.Seed, Script: steps}
}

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
	if slices.ContainsFunc(m.Kept, func(k *kept) bool { return k == nil || k.Plan+k.Script == "" }) {
		return nil, errors.New("a kept run has no script")
	}
	m.Version, m.Kept = version, slices.DeleteFunc(m.Kept, func(k *kept) bool { return !m.admit(&k.run) })
	failures := m.Failures
	m.Failures = nil
	for _, failure := range failures {
		if m.admit(&failure) {
			m.Failures = append(m.Failures, failure)
		}
	}
	return m, nil
}

// admit brings a run up to date, and reports whether it can be played.
func (m *memory) admit(r *run) bool {
	err := r.upgrade()
	if err == nil && r.Script != "" {
		steps, fault := script.Parse(r.Script)
		if fault == nil {
			_, fault = scenario.OfScript(steps, scenario.StarterContract())
		}
		if fault != nil {
			err = fault
		}
	}
	if err != nil {
		m.dropped = append(m.dropped, fmt.Sprintf("A run of %s from an earlier hunt cannot be played, and was dropped: %v.", r.Test, err))
	}
	return err == nil
}

func (m *memory) rememberFailure(job suite.Job) {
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
