package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/raftlab/raftlab/internal/fileio"
)

// maxMegabytes holds the reports of some thousands of submissions.
const maxMegabytes = 256

// writeJSON encodes one submission at a time. The encoder would hold the text of
// the whole class twice, which is more than the report itself.
func writeJSON(w io.Writer, r *Report) error {
	if len(r.Submissions) == 0 {
		return encode(w, r)
	}
	var text bytes.Buffer
	head := *r
	head.Submissions = []Submission{}
	if err := encode(&text, head); err != nil {
		return err
	}
	text.Truncate(bytes.LastIndexByte(text.Bytes(), ']')) // the submissions come last
	for i, s := range r.Submissions {
		const indent = "    "
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString("\n" + indent)
		if err := encodeIndented(&text, s, indent); err != nil {
			return err
		}
		text.Truncate(text.Len() - len("\n"))
		if _, err := text.WriteTo(w); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, "\n  ]\n}\n")
	return err
}

func encode[T any](w io.Writer, value T) error { return encodeIndented(w, value, "") }

func encodeIndented[T any](w io.Writer, value T, indent string) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent(indent, "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Read opens a report that was written as JSON.
func Read(file string) (*Report, error) {
	text, err := fileio.ReadText(file, maxMegabytes)
	if err != nil {
		return nil, err
	}

	var r Report
	err = json.Unmarshal(text, &r)
	if r.Version > Version {
		return nil, fmt.Errorf("%s is a report of version %d, and this raftlab reads version %d", file, r.Version, Version)
	}
	if err != nil {
		return nil, fmt.Errorf("%s%s: not a report of raftlab grade --format json: %w", file, lineOf(err, text), err)
	}
	if err := r.validate(); err != nil {
		return nil, fmt.Errorf("%s: not a report of raftlab grade --format json: %w", file, err)
	}
	r.upgrade()
	return &r, nil
}

// WasScoredPerFault reports whether some score is still that of a [PerFault] rubric.
func (r *Report) WasScoredPerFault() bool {
	return r.Settings.Credit == "" && slices.ContainsFunc(r.Submissions, func(s Submission) bool {
		return slices.ContainsFunc(s.Deductions, func(d Deduction) bool { return d.Severity != "" })
	})
}

// UnmarshalJSON refuses null, which would otherwise pass for no points.
func (p *Points) UnmarshalJSON(text []byte) error {
	number, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return fmt.Errorf("a score is %.20s, which is not a number", text)
	}
	*p = Points(number)
	return nil
}

// lineOf gives ":12", or "" if the error has no place.
func lineOf(err error, text []byte) string {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mismatch.Offset
	} else {
		return ""
	}
	return fmt.Sprintf(":%d", 1+bytes.Count(text[:offset], []byte("\n")))
}

func (r *Report) validate() error {
	switch {
	case r.Version != Version || r.Submissions == nil:
		return errors.New(`it lacks "version" or "submissions"`)
	case r.Shard != Shard{} && !r.Shard.isValid():
		return fmt.Errorf("there is no shard %d/%d", r.Shard.Index, r.Shard.Count)
	}
	for i, s := range r.Submissions {
		if s.Name == "" || s.Status.gravity() < 0 {
			return fmt.Errorf("submission %d has no name, or no known status", i+1)
		}
		for _, t := range s.Tests {
			if t.Status.gravity() < 0 {
				return fmt.Errorf("the test %q of %q has the unknown status %q", t.Name, s.Name, t.Status)
			}
		}
	}
	return nil
}
