package traces_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/traces"
)

const (
	twoGroups = "version 2\ncluster 1\ngroups 2 of 1\n"
	elected   = "elect n1\nelect g1-1\nelect g2-1\nclient alice\n"
)

func TestAScriptWithGroupsIsRefusedWithTheReason(t *testing.T) {
	for script, want := range map[string]string{
		"version 2\ncluster 1\njoin g1":                `needs a line like "groups 2 of 3"`,
		"version 2\ncluster 1\nexpect n1 config 1":     `needs a line like "groups 2 of 3"`,
		"version 2\ncluster 1 spares 1\ngroups 2 of 1": "cannot have spares",
		twoGroups + "with last-sequence":               "cannot have client-chosen ids",
		twoGroups + "groups 1 of 1":                    `one line of "groups"`,
		twoGroups + "members n1":                       `cannot have "members"`,
		twoGroups + "join g3":                          "g3",
		twoGroups + "move shard 10 to g1":              "10",
		twoGroups + "poll n1":                          "n1",
		twoGroups + "register alice":                   "register alice for KEY",
		twoGroups + "client admin":                     "cannot name a client",
		twoGroups + "client g1-1":                      "cannot name a client",
	} {
		_, err := traces.Play("test", []byte(script))
		assert.ErrorContains(t, err, want, script)
	}
}

func TestAStepWithGroupsSaysWhyItCannotHappen(t *testing.T) {
	for steps, want := range map[string]string{
		"join g1":                        "the controller has no leader",
		"poll g1":                        "no server of g1 leads",
		elected + "alice get k":          "shard 7 has no group",
		elected + "alice get k at n1":    "holds no keys",
		elected + "hand-over g1":         "no shard to hand over",
		elected + "crash admin\njoin g1": "admin is down",
	} {
		assert.Contains(t, failure(play(t, twoGroups+steps)), want)
	}
}

func TestGroupsThatPollMoveShardsByThemselves(t *testing.T) {
	require.Empty(t, failure(play(t, twoGroups+"with polls\n"+elected+strings.Join([]string{
		"join g1", "wait 200ms", "alice put balance 1", "register alice for name", "lose next reply to alice", "alice append name A",
		"lose next reply to admin", "join g2", "wait 500ms", "leave g1", "restart alice", "wait 500ms",
		"expect n1 config 3: g2 has 0-9", "expect g1 config 3: serves none", "expect g1 sessions 0",
		"retry alice", "expect g2 name = A", "alice add balance 1", "expect g2 session alice (2, add balance 1, 2)",
	}, "\n"))))
}
