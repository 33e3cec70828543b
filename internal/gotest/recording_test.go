package gotest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
)

func TestARunOnTheCoursesNetworkIsRecorded(t *testing.T) {
	t.Parallel()
	plain, err := build(t, newModule(t), "./ping")
	require.NoError(t, err)
	failed := tested(t, plain).Failures[0].Run
	_, err = plain.Record(t.Context(), failed)
	require.ErrorContains(t, err, "no messages to draw")

	options := plain.Options
	options.Tap = true
	s, err := Build(t.Context(), options, t.TempDir())
	require.NoError(t, err)
	r, err := s.Record(t.Context(), failed)
	require.NoError(t, err, "the tap must not change the run")

	var told []string
	for _, e := range r.Events {
		if e.Kind != record.Log || e.Text == "heard" {
			told = append(told, fmt.Sprintln(e.Kind, e.Node, e.Peer, e.Message.Kind, e.Text))
		}
	}
	assert.Equal(t, []string{
		"group    \n", "boot n0   \n", "boot n1   \n",
		"role n0   \n", "sent n0 n1 heartbeat \n", "delivered n0 n1 heartbeat \n", "log n1   heard\n",
		"role n1   \n", "sent n1 n0 ack \n", "delivered n1 n0 ack \n",
		"partition    cut n0 → n1\n", "sent n0 n1 heartbeat \n", "lost n0 n1 heartbeat the link is cut\n",
		"crash n1   \n", "sent n0 n1 heartbeat \n", "lost n0 n1 heartbeat n1 is down\n", "partition    heal\n",
		"sent c1 n0 request \n", "delivered c1 n0 request \n", "log n0   heard\n", "sent n0 c1 reply \n", "delivered n0 c1 reply \n",
		"check    \n", "end    \n",
	}, told)
	leader := r.Events[slices.IndexFunc(r.Events, func(e record.Event) bool { return e.Kind == record.Role })]
	assert.Equal(t, 4, leader.Term)
	assert.True(t, leader.Leader)
}
