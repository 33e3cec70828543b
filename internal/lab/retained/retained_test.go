package retained

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/labrpc"
)

type server struct {
	values  map[string]string
	replies []any
	others  sync.Map
	self    *server
	end     *labrpc.ClientEnd
}

func TestGrowthIsCountedOnceAndPutDownToAField(t *testing.T) {
	const large = 10_000
	value := strings.Repeat("x", large)
	for name, c := range map[string]struct {
		change func(*server)
		growth int
		field  string
	}{
		"a copy":         {func(s *server) { s.replies = append(s.replies, strings.Clone(value)) }, large, "server.replies"},
		"a prefix":       {func(s *server) { s.replies = append(s.replies, value[:large/2]) }, 0, "server.replies"},
		"in a sync.Map":  {func(s *server) { s.others.Store(1, []byte(value)) }, large, "server.others"},
		"a deletion":     {func(s *server) { clear(s.values) }, -large, ""},
		"a cycle":        {func(s *server) { s.self = s }, 0, ""},
		"the lab's ends": {func(s *server) { s.end = labrpc.MakeNetwork().Dial(strings.Clone(value), "n1") }, 0, ""},
	} {
		s := &server{values: map[string]string{"k": value}}
		before := By(s)
		c.change(s)
		growth, field := By(s).Since(before)
		assert.InDelta(t, c.growth, growth, 200, name)
		if c.field != "" {
			assert.Equal(t, c.field, field, name)
		}
	}
}
