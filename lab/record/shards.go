package record

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Assignment is one configuration of a sharded store.
type Assignment struct {
	Config int `json:"config"`
	// Owners has the [GroupName] of each shard's group, or "" for none.
	Owners []string `json:"owners"`
}

// Shards is what a server chooses to show of where its group stands.
type Shards struct {
	Config  int   `json:"config"`
	Serving []int `json:"serving,omitempty"`
	Awaited []int `json:"awaited,omitempty"` // assigned to it, and yet to arrive
	Sending []int `json:"sending,omitempty"` // handed over, and yet to be deleted
}

// GroupName gives "g100" for the server g100-2, and "n" for n3.
func GroupName(server string) string {
	return strings.TrimSuffix(strings.TrimRight(server, "0123456789"), "-")
}

// String gives "config 2: g1 has 0-4, g2 has 5-9".
func (a Assignment) String() string {
	shards := map[string][]int{}
	var groups, parts []string
	for shard, group := range a.Owners {
		if shards[group] = append(shards[group], shard); len(shards[group]) == 1 && group != "" {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	for _, group := range groups {
		parts = append(parts, group+" has "+ShardList(shards[group]))
	}
	if len(parts) == 0 {
		parts = []string{"no shard has a group"}
	}
	return fmt.Sprintf("config %d: %s", a.Config, strings.Join(parts, ", "))
}

// String gives "config 2: serves 0-4, sends 5-9".
func (s Shards) String() string {
	text := fmt.Sprintf("config %d: serves %s", s.Config, ShardList(s.Serving))
	if len(s.Awaited) > 0 {
		text += ", awaits " + ShardList(s.Awaited)
	}
	if len(s.Sending) > 0 {
		text += ", sends " + ShardList(s.Sending)
	}
	return text
}

// ShardList gives "0-3 7 8" or "none". The shards must be in order.
func ShardList(shards []int) string {
	if len(shards) == 0 {
		return "none"
	}
	var parts []string
	for len(shards) > 0 {
		run := 1
		for run < len(shards) && shards[run] == shards[0]+run {
			run++
		}
		if run < 3 {
			parts, shards = append(parts, strconv.Itoa(shards[0])), shards[1:]
		} else {
			parts, shards = append(parts, fmt.Sprintf("%d-%d", shards[0], shards[run-1])), shards[run:]
		}
	}
	return strings.Join(parts, " ")
}

// Standing gives the server's [Shards] or [Assignment], or "" until it has a configuration.
func (s *Service) Standing() string {
	switch {
	case s.Shards != nil && s.Shards.Config > 0:
		return s.Shards.String()
	case s.Assignment != nil && s.Assignment.Config > 0:
		return s.Assignment.String()
	default:
		return ""
	}
}
