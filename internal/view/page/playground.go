package page

import (
	"strings"

	"github.com/raftlab/raftlab/internal/lesson/play"
	"github.com/raftlab/raftlab/traces"
)

const (
	engineFile    = "engine.js"
	missingEngine = "This site has recordings only. Write it again with Go installed to play with the cluster."
)

var emptyCluster = traces.Lesson{
	Name:     "playground",
	Topic:    "play",
	Question: "What will you do to five servers that have just started?",
	Script: []byte(`# Press Play to elect a leader.
# Then click a server, a link or
# a message to act on it, or press
# Clients to send a request.
version 2
cluster 5
with timers
`),
}

// playground is what a page needs to play its script differently.
type playground struct {
	Script   string         `json:"script"`
	Empty    bool           `json:"empty"` // it is the page of the empty cluster
	Engine   bool           `json:"engine"`
	Missing  string         `json:"missing,omitempty"`
	Switches []designSwitch `json:"switches"`
	Own      *Own           `json:"own,omitempty"` // nil for the reference
}

// designSwitch is a flaw or an option.
type designSwitch struct {
	Line  string `json:"line"`
	About string `json:"about"`
}

func newPlayground(lesson traces.Lesson, hasEngine bool) *playground {
	p := &playground{Script: string(lesson.Script), Empty: lesson.Name == emptyCluster.Name, Engine: hasEngine}
	if !hasEngine {
		p.Missing = missingEngine
	}
	for _, line := range play.Switches() {
		p.Switches = append(p.Switches, designSwitch{line, about[strings.Fields(line)[1]]})
	}
	return p
}

// about has a few words for a switch. One that has none is offered by its name alone.
var about = map[string]string{
	"business-keys":   "an order runs once for each key",
	"check-quorum":    "a leader without a majority steps down",
	"generations":     "ids expire by generation",
	"idle-limit":      "idle sessions expire",
	"last-sequence":   "clients choose their own ids",
	"lease":           "a leader reads alone for a while",
	"max-log-bytes":   "servers take snapshots",
	"no-op":           "a new leader adds an empty entry",
	"one-transaction": "the service keeps its own disk",
	"polls":           "groups ask the controller by themselves",
	"pre-vote":        "a candidate asks before it stands",
	"read-index":      "reads skip the log",
	"seed":            "other delays and timeouts",
	"shortcut":        "a leader answers retries from its table",
	"timers":          "elections start by themselves",

	"any-replica-reads":       "any server answers a read",
	"change-before-commit":    "a new leader changes members",
	"command-digest":          "the table keeps a short hash",
	"commit-by-counting":      "old entries commit by majority",
	"direct-switch":           "no change of members is joint",
	"done-flag":               "a retry gets the present state",
	"implicit-sessions":       "an unknown session is opened",
	"keyed-by-client":         "the table ignores the number",
	"keyed-by-number":         "the table ignores the session",
	"local-clock-expiry":      "each replica expires by its own clock",
	"mail-on-apply":           "a change sends an e-mail",
	"move-without-table":      "a shard moves without its sessions",
	"rebalance-in-map-order":  "controllers disagree on an order",
	"serve-before-transfer":   "a shard is served before it arrives",
	"unnumbered-transfer":     "any copy of a shard is installed",
	"no-dedup":                "every entry runs, retry or not",
	"no-election-restriction": "voters ignore the candidate's log",
	"no-tombstones":           "an ended id is forgotten",
	"renumbering-clerk":       "each attempt gets a new number",
	"reregistering-clerk":     "a new session after a restart",
	"resending-clerk":         "a new session after an expiry",
	"snapshot-data-behind":    "a snapshot's B lags",
	"snapshot-index-behind":   "a snapshot's a lags",
	"snapshot-table-behind":   "a snapshot's D lags",
	"snapshot-without-table":  "a snapshot leaves out D",
	"trusting-leader-reads":   "a leader reads on belief alone",
	"unsaved-vote":            "the vote is not saved",
}
