package record

import "time"

// Outlook is what a server, or the network, is set to do next.
type Outlook struct {
	// Timer is what is left of a server's election timeout, or 0 if no timer is set.
	Timer time.Duration `json:"timer,omitempty"`
	// Followers is what a leader knows of its peers.
	Followers []Follower `json:"followers,omitempty"`
	// Faults are the lines in force that wait for a message, such as "lose next reply".
	Faults []string `json:"faults,omitempty"`
}

// Follower is a leader's nextIndex and matchIndex for one peer.
type Follower struct {
	Node  string `json:"node"`
	Next  int    `json:"next"`
	Match int    `json:"match"`
}
