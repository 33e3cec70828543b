package play

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

const longestLog = 3

// everyOutcome plays one more term in every way: no leader, or any that can win,
// which appends any number of entries and gets any part of its log to each peer.
func everyOutcome(before map[string][]termLog, term int) map[string][]termLog {
	after := maps.Clone(before)
	var spread func(logs []termLog, leader termLog, server int)
	spread = func(logs []termLog, leader termLog, server int) {
		if server == len(logs) {
			after[fmt.Sprint(logs)] = logs
			return
		}
		for n := range len(leader) + 1 {
			next := slices.Clone(logs)
			if !leader[:n].begins(logs[server]) {
				next[server] = leader[:n]
			}
			spread(next, leader, server+1)
		}
	}
	for _, logs := range before {
		for leader, log := range logs {
			votes := slices.DeleteFunc(slices.Clone(logs), func(voter termLog) bool { return voter.beats(log) })
			for ; len(votes) > len(logs)/2 && len(log) <= longestLog; log = slices.Concat(log, termLog{term}) {
				next := slices.Clone(logs)
				next[leader] = log
				spread(next, log, 0)
			}
		}
	}
	return after
}

func TestStartingLogsAreRefusedExactlyIfNoRunReachesThem(t *testing.T) {
	const terms = 3
	reachable := map[string][]termLog{"[[] [] []]": {nil, nil, nil}}
	all := []termLog{nil}
	for term := 1; term <= terms; term++ {
		reachable = everyOutcome(reachable, term)
		for i := 0; i < len(all); i++ {
			if len(all[i]) < longestLog {
				all = append(all, slices.Concat(all[i], termLog{term}))
			}
		}
	}
	for i := range len(all) * len(all) * len(all) {
		logs := []termLog{all[i%len(all)], all[i/len(all)%len(all)], all[i/len(all)/len(all)]}
		err := whyUnreachable(logs, terms)
		require.Equal(t, reachable[fmt.Sprint(logs)] != nil, err == nil, "%v: %v", logs, err)
	}
}
