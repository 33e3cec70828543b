package grade

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyProxiesAreAskedForModules(t *testing.T) {
	assert.Equal(t, "https://a,https://b", withoutDirect("https://a|https://b,direct"))
	assert.Equal(t, "off", withoutDirect("direct"))
}
