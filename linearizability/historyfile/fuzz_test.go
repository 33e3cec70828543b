package historyfile

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/linearizability"
)

func FuzzEDN(f *testing.F) {
	fuzz(f, func(text []byte, b *builder) error { return readEDN(bytes.NewReader(text), b) }, "stale-read.edn", "one-step-txn.edn")
}

func FuzzJSON(f *testing.F) {
	fuzz(f, func(text []byte, b *builder) error { return readJSON(bytes.NewReader(text), b) }, "lost-write.jsonl", "versioned.jsonl", "array.json")
}

func FuzzLog(f *testing.F) {
	fuzz(f, func(text []byte, b *builder) error { return readLog(bytes.NewReader(text), b) }, "failed-write.log", "coloured.log")
}

// fuzz holds a parser to this: it names a line of the file, or it yields a
// history that Check finds well formed.
func fuzz(f *testing.F, parse func([]byte, *builder) error, samples ...string) {
	f.Helper()
	for _, name := range samples {
		f.Add([]byte(sample(f, name)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		b := newBuilder()
		err := parse(text, b)
		if err == nil {
			_, err = b.finish(Options{})
		}
		if err != nil {
			var flaw *Error
			require.ErrorAs(t, err, &flaw)
			require.Positive(t, flaw.Line)
			require.LessOrEqual(t, flaw.Line, 1+bytes.Count(text, []byte("\n"))+bytes.Count(text, []byte("\r")))
			return
		}
		result := linearizability.Check(b.History, linearizability.Options{Steps: 10_000})
		require.NotContains(t, result.Explain(), "inconclusive: the history is malformed")
	})
}
