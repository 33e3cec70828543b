package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// traffic is clients that get and put on a correct server. No value is put twice.
type traffic struct {
	clients, operations, keys int
	seed                      uint64
	oneStaleRead              bool // two thirds of the way in; for one key only
}

// request is a get, or a put of value, with the lines of its call and return.
type request struct {
	f, value       string
	key, call, end int
	ran            bool
}

// save writes the history, and returns the line on which the stale read is called.
func (tr traffic) save(tb testing.TB) (path string, staleLine int) {
	tb.Helper()
	path = filepath.Join(tb.TempDir(), "history.jsonl")
	file, err := os.Create(path)
	require.NoError(tb, err)
	out, r := bufio.NewWriter(file), rand.New(rand.NewPCG(tr.seed, 0))

	open, values := map[int]*request{}, make([]string, tr.keys)
	var puts []*request // in the order of their returns
	for begun, line := 0, 0; begun < tr.operations || len(open) > 0; {
		client, typ := r.IntN(tr.clients), "ok"
		o := open[client]
		switch {
		case o == nil && begun == tr.operations:
			continue
		case o == nil:
			begun++
			o, typ = &request{f: "get", key: r.IntN(tr.keys), call: line + 1}, "invoke"
			if open[client] = o; r.IntN(2) == 0 {
				o.f, o.value = "put", fmt.Sprintf("<%d>", begun)
			}
		case !o.ran:
			if o.f == "put" {
				values[o.key] = o.value
			}
			o.value, o.ran = values[o.key], true
			continue
		default:
			delete(open, client)
			if o.end = line + 1; tr.oneStaleRead && o.f == "put" {
				puts = append(puts, o)
			} else if tr.oneStaleRead && staleLine == 0 && begun > tr.operations*2/3 {
				newer := lastBefore(puts, o.call)
				o.value, staleLine = lastBefore(puts, newer.call).value, o.call
			}
		}
		line++
		fmt.Fprintf(out, `{"process": %d, "type": %q, "f": %q, "key": "k%d", "value": %q}`+"\n", client, typ, o.f, o.key, o.value)
	}
	require.NoError(tb, out.Flush())
	require.NoError(tb, file.Close())
	return path, staleLine
}

// lastBefore returns the last request to return before a line.
func lastBefore(requests []*request, line int) *request {
	after, _ := slices.BinarySearchFunc(requests, line, func(o *request, line int) int { return o.end - line })
	return requests[after-1]
}

func TestCheckBlamesTheStaleReadOnABusyKey(t *testing.T) {
	for _, c := range []struct{ clients, operations, seeds int }{{10, 300, 30}, {100, 1000, 2}, {40, 5000, 1}} {
		for seed := range uint64(c.seeds) {
			tr := traffic{clients: c.clients, operations: c.operations, keys: 1, seed: seed, oneStaleRead: true}
			path, staleLine := tr.save(t)
			status, output := runCheck(t, "", path, "--format", "json")
			require.Equal(t, 1, status, "%+v", tr)

			var report struct {
				Violation struct {
					Pattern string
					Culprit struct{ Line int }
				}
			}
			require.NoError(t, json.Unmarshal([]byte(output), &report))
			assert.Equal(t, staleLine, report.Violation.Culprit.Line, "%+v", tr)
			assert.Equal(t, "stale read", report.Violation.Pattern, "%+v", tr)
		}
	}
}
