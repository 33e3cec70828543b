package search

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/internal/lab/diagnose"
)

func TestNothingIsClaimedOfStateThatCouldNotBeRead(t *testing.T) {
	var seen Situations
	assert.Empty(t, seen.lines())

	seen.add(diagnose.Review{Unread: diagnose.Situations})
	seen.add(diagnose.Review{})
	assert.Equal(t, []string{"The lab could not read your servers' state, so it cannot say which rules of figure 2 were tested."}, seen.lines())

	seen.add(diagnose.Review{Arose: diagnose.Situations[:2]})
	never, unknown := seen.Never()
	assert.Empty(t, never)
	assert.Equal(t, len(diagnose.Situations)-2, unknown)
}
