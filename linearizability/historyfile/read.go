// Package historyfile reads histories from files: JSON Lines, Jepsen's JSON, EDN
// and text logs, and Porcupine's KV logs, which are EDN too. It tells the formats
// apart by their content. docs/reference/check.md describes them.
package historyfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/raftlab/raftlab/linearizability"
)

// MaxSize is the size in bytes past which a file is refused.
const MaxSize = 1 << 30

const (
	maxOperations = 5_000_000
	maxEntrySize  = 4 << 20
	maxNesting    = 64
)

// ErrTooLarge is the error for a file of more than MaxSize bytes.
var ErrTooLarge = errors.New("the file is larger than the limit of 1 GiB")

// Options adjusts how a file is read. The zero value is right for most.
type Options struct {
	// Model, if empty, is chosen by the operations.
	Model Model
	// NilIsUnobserved drops a register's reads of nil. That is what they mean,
	// by Knossos's convention, once the register has an initial value.
	NilIsUnobserved bool
	// ReadRecord reads the record of a raftlab run. Without it, one is refused.
	ReadRecord func(io.Reader) (linearizability.History, error)
}

// File is a history, and what was learned while reading it.
type File struct {
	History linearizability.History
	Format  string // "jsonl", "json", "edn", "jepsen-log", "record" or "empty"
	Model   Model

	NilReads     int // dropped under Options.NilIsUnobserved
	Nemesis      int // entries of Jepsen's fault injector, which are not operations
	SkippedLines int // lines of a text log that are not entries
}

// Error is a flaw at one line of a file.
type Error struct {
	Line int
	Err  error
}

// Error returns the line and the flaw.
func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Unwrap returns the flaw.
func (e *Error) Unwrap() error { return e.Err }

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

// How each format begins. Anything else may be a text log.
var (
	recordStart = regexp.MustCompile(`^\s*\{[^\n]*"format"\s*:\s*"raftlab-record"`)
	jsonStart   = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
	ednStart    = regexp.MustCompile(`^\s*([{(;]|#\S|\[\s*([\]{;#]|$))`)
)

// Read reads one history.
func Read(r io.Reader, opts Options) (*File, error) {
	const sniffSize = 64 << 10
	calls, err := countCalls(r)
	if err != nil {
		return nil, err
	}
	in := bufio.NewReaderSize(asUTF8(r), sniffSize)
	start, err := in.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}

	b := newBuilder()
	b.History = slices.Grow(b.History, calls)
	switch {
	case err != nil && len(bytes.TrimSpace(start)) == 0:
		b.Format, err = "empty", nil
	case !jsonStart.Match(start) && !ednStart.Match(start), holdsLogEntry(start):
		b.Format, err = "jepsen-log", readLog(in, b)
	case !jsonStart.Match(start):
		b.Format, err = "edn", readEDN(in, b)
	case !recordStart.Match(start):
		b.Format = "jsonl"
		err = readJSON(in, b)
	case opts.ReadRecord == nil:
		err = errors.New("this is the record of a raftlab run, and Options.ReadRecord is not set")
	default:
		b.Format = "record"
		b.History, err = opts.ReadRecord(in)
	}
	if err != nil {
		return nil, err
	}
	return b.finish(opts)
}

func asUTF8(r io.Reader) io.Reader {
	return transform.NewReader(&boundedReader{r: r}, unicode.BOMOverride(transform.Nop))
}

// countCalls estimates the operations in a file that can be read twice. Growing
// a long history as it is read would take over twice its memory.
func countCalls(r io.Reader) (int, error) {
	file, ok := r.(io.Seeker)
	if !ok {
		return 0, nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, nil //nolint:nilerr // a pipe is read once
	}
	var counter callCounter
	if _, err := io.Copy(&counter, &boundedReader{r: r}); err != nil {
		return 0, err
	}
	_, err = file.Seek(start, io.SeekStart)
	return min(int(counter), maxOperations), err
}

type callCounter int

// Write counts one too many sooner than miss a word that two pieces share.
func (c *callCounter) Write(piece []byte) (int, error) {
	*c += callCounter(bytes.Count(piece, []byte("voke")) + 1)
	return len(piece), nil
}

// boundedReader fails where io.LimitReader would pretend that the file ends.
type boundedReader struct {
	r    io.Reader
	size int64
}

func (b *boundedReader) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	if b.size += int64(n); b.size > MaxSize {
		return 0, ErrTooLarge
	}
	return n, err
}

var errEntryTooLarge = errors.New("the entry is longer than the limit of 4 MiB")
