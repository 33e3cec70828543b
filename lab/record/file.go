package record

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

const (
	// Format marks the first line of a record.
	Format = "raftlab-record"
	// Version is the newest version of the format that this package reads,
	// and the one that it writes.
	Version = 3

	maxLineBytes = 16 << 20
	maxEvents    = 5_000_000
)

// ErrNotRecord is the error of [Read] for a file of some other kind.
var ErrNotRecord = errors.New("not a raftlab record")

type firstLine struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Header
}

// Write writes r as JSON Lines: the header, then one event a line.
func Write(w io.Writer, r *Record) error {
	buffered := bufio.NewWriter(w)
	lines := json.NewEncoder(buffered)
	lines.SetEscapeHTML(false)
	if err := lines.Encode(firstLine{Format, Version, r.Header}); err != nil {
		return err
	}
	for _, e := range r.Events {
		e.Message = e.Message.stored()
		if err := lines.Encode(&e); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// Read reads what [Write] wrote, in any version. A record that stops early, even in the middle
// of a line, is read up to there and marked [Record.Cut]. Read refuses a line
// of over 16 MiB, and over five million events.
func Read(in io.Reader) (*Record, error) {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLineBytes)

	var r *Record
	var first firstLine
	var broken error // forgiven on the last line only
	number := 0
	for lines.Scan() {
		number++
		line := bytes.TrimSpace(lines.Bytes())
		switch {
		case len(line) == 0:
		case broken != nil:
			return nil, broken
		case r == nil:
			if err := first.read(line); err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			r = &Record{Header: first.Header}
		case len(r.Events) == maxEvents:
			return nil, fmt.Errorf("line %d: a record may hold at most %d events", number, maxEvents)
		default:
			event, err := readEvent(line, first.Version)
			if err == nil {
				r.Events = append(r.Events, event)
				continue
			}
			if broken = fmt.Errorf("line %d: %w", number, err); json.Valid(line) || r.ended() {
				return nil, broken
			}
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("line %d: a line may be at most %d MiB long", number+1, maxLineBytes>>20)
	} else if err != nil {
		return nil, err
	}
	if r == nil {
		return nil, fmt.Errorf("%w: it is empty", ErrNotRecord)
	}
	r.Cut = !r.ended()
	r.Annotate()
	return r, nil
}

func (r *Record) ended() bool { return len(r.Events) > 0 && r.Events[len(r.Events)-1].Kind == End }

func (first *firstLine) read(line []byte) error {
	err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\uFEFF")), first)
	switch {
	case first.Format != Format:
		return ErrNotRecord
	case first.Version > Version:
		return fmt.Errorf("%s version %d is newer than this raftlab, which reads up to version %d", Format, first.Version, Version)
	case first.Version < 1:
		return fmt.Errorf("%s has no valid version", Format)
	}
	return err
}

// readEvent also makes sure of the pointers that an event's kind promises.
func readEvent(line []byte, version int) (Event, error) {
	var e Event
	if err := json.Unmarshal(line, &e); err != nil {
		return e, fmt.Errorf("not an event: %w", err)
	}
	if version < 3 {
		e.upgrade()
	}
	complete := true
	switch e.Kind {
	case RaftState:
		complete = e.Raft != nil
	case ServiceState:
		complete = e.Service != nil
	case Assigned:
		complete = e.Assignment != nil
	case Call:
		complete = e.Input != nil
	case Return:
		complete = e.Output != nil
	case InferredState:
		complete = e.Inferred != nil
	case OutlookState:
		complete = e.Outlook != nil
	case Diagnosed:
		complete = e.Finding != nil
	case Save:
		complete = e.Disk != nil
	case Checked:
		complete = e.Check != nil
	case Step, Note, Move, Group, Sent, Delivered, Lost, Duplicated, Held, Boot, Crash, Restart, Freeze, Resume, Partition,
		Role, Start, Apply, Snapshot, Installed, Log, End:
	default:
		return e, fmt.Errorf("unknown kind of event %q", e.Kind)
	}
	if !complete {
		return e, fmt.Errorf("this %q event lacks its content", e.Kind)
	}
	return e, nil
}
