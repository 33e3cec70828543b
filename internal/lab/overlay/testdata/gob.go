// This program prints what gob writes and reads in many streams, which share some of their types.
package main

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"time"
)

type (
	Entry struct {
		Term    int
		Command any
	}
	Put struct {
		Keys  []string
		Inner any
	}
	Get          struct{ At time.Time }
	Unregistered struct{ N int }
)

// tape shows where each write ends.
type tape struct{ bytes.Buffer }

func (t *tape) Write(data []byte) (int, error) {
	fmt.Printf("%x ", data)
	return t.Buffer.Write(data)
}

func main() {
	gob.Register(Put{})
	gob.Register(Get{})
	gob.Register([]any{})
	keys := []string{"changes between two saves"}
	logs := [][]Entry{
		{},
		{{0, Put{Keys: keys}}, {-3, Put{Inner: Put{Keys: keys}}}},
		{{1, 7}, {1, "x"}, {2, nil}},
		{{1, Put{Keys: []string{"k"}}}, {2, Get{}}},
		{{1, Get{time.Unix(9, 0).UTC()}}, {2, Put{Inner: Get{}}}},
		{{1, Put{Inner: Get{}}}},
		{{1, []any{nil, 7}}, {1, nil}},
		{{1, Put{}}, {1, Unregistered{1}}},
	}
	for _, first := range logs {
		for _, second := range logs {
			keys[0] += "!"
			var stream tape
			encoder, decoder := gob.NewEncoder(&stream), gob.NewDecoder(&stream)
			for _, log := range [][]Entry{first, second} {
				var term int
				var read []Entry
				fmt.Println(encoder.Encode(len(log)), encoder.Encode(&log), decoder.Decode(&term), decoder.Decode(&read))
				fmt.Println(term, read)
			}
		}
	}
}
