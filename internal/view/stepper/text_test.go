package stepper

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnyTextInNoColorTurnsColourOff(t *testing.T) {
	for _, value := range []string{"1", "yes", "0"} {
		t.Setenv("NO_COLOR", value)
		seen := environment()
		assert.Equal(t, "NO_COLOR=1", seen[len(seen)-1], value)
	}
	t.Setenv("NO_COLOR", "")
	assert.NotContains(t, environment(), "NO_COLOR=1")
}
