package labgob_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/labrpc/labgob"
)

func warningsAbout(text string) (n int) {
	for _, warning := range labgob.Warnings() {
		if strings.Contains(warning.String(), text) {
			n++
		}
	}
	return n
}

func TestAHiddenFieldIsWarnedOfOnceHoweverDeep(t *testing.T) {
	type Entry struct {
		Term    int
		When    time.Time
		command string
	}
	for range 2 {
		require.NoError(t, labgob.NewEncoder(io.Discard).Encode(map[string][]*Entry{"log": {{command: "lost"}}}))
	}
	assert.Equal(t, 1, warningsAbout("field command of"))
	assert.Zero(t, warningsAbout("time.Time"), "it encodes itself")
}

func TestDecodingIntoAUsedValueIsWarnedOf(t *testing.T) {
	type Reply struct{ Success bool }
	var wire bytes.Buffer
	require.NoError(t, labgob.NewEncoder(&wire).Encode(Reply{false}))
	reply := Reply{true}
	require.NoError(t, labgob.NewDecoder(&wire).Decode(&reply))
	assert.True(t, reply.Success, "which is the trap")
	assert.Equal(t, 1, warningsAbout("non-default labgob_test.Reply"))
	assert.Equal(t, 1, warningsAbout("labgob_test.go:"), "it names the caller's line")
}

func Example() {
	var disk bytes.Buffer
	if err := labgob.NewEncoder(&disk).Encode([]string{"x=1", "y=2"}); err != nil {
		panic(err)
	}
	var log []string
	err := labgob.NewDecoder(&disk).Decode(&log)
	fmt.Println(log, err)
	// Output: [x=1 y=2] <nil>
}
