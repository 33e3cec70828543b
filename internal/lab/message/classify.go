package message

import (
	"slices"
	"strings"
)

// Kind is what a message is for. Scripts use these words.
type Kind string

// The kinds of message.
const (
	Request     Kind = "request" // of a client, or to or from a server outside the sender's group
	Reply       Kind = "reply"
	VoteRequest Kind = "vote-request" // for a vote or a pre-vote
	VoteReply   Kind = "vote-reply"
	Entries     Kind = "entries"   // AppendEntries with entries
	Heartbeat   Kind = "heartbeat" // and without
	Snapshot    Kind = "snapshot"
	TimeoutNow  Kind = "timeout-now" // a leader asks its successor to stand
	Ack         Kind = "ack"         // answers any of those four, if only to refuse
)

// Kinds lists the kinds of message.
func Kinds() []Kind {
	return []Kind{Ack, Entries, Heartbeat, Reply, Request, Snapshot, TimeoutNow, VoteReply, VoteRequest}
}

// Envelope is what is known of a message apart from its content.
type Envelope struct {
	Method string
	// BetweenPeers says that both ends are servers of one Raft group.
	BetweenPeers bool
	SenderLeads  bool
	// AskedForVotes says that the method has been used to ask for votes.
	AskedForVotes bool
	IsReply       bool
	// Answers is the kind of a reply's request, if that is known.
	Answers Kind
}

// Classify tells a message's kind: by the method's name where that is the
// paper's, and otherwise by what the message holds and who sends it.
func Classify(e Envelope, body Value) Kind {
	method := strings.ToLower(e.Method[strings.LastIndex(e.Method, ".")+1:])
	_, hasBytes := body.find(func(v Value) bool { return v.Shape == Bytes && v.Len > 0 })
	list, hasList := body.find(func(v Value) bool { return v.Shape == List })
	switch {
	case !e.BetweenPeers && e.IsReply:
		return Reply
	case !e.BetweenPeers:
		return Request
	case e.IsReply && (e.Answers == VoteRequest || strings.Contains(method, "vote")):
		return VoteReply
	case e.IsReply:
		return Ack
	case strings.Contains(method, "vote"):
		return VoteRequest
	case strings.Contains(method, "timeoutnow"):
		return TimeoutNow
	case list.Len > 0 && !strings.Contains(method, "snapshot"):
		return Entries
	case hasBytes || strings.Contains(method, "snapshot"):
		return Snapshot
	case e.AskedForVotes && !hasList: // a winner may go on asking
		return VoteRequest
	case hasList || e.SenderLeads || strings.Contains(method, "append") || strings.Contains(method, "heartbeat"):
		return Heartbeat
	default:
		return VoteRequest
	}
}

// EntriesIn counts the entries that a message of the kind [Entries] carries.
func EntriesIn(body Value) int {
	list, _ := body.find(func(v Value) bool { return v.Shape == List })
	return list.Len
}

// consentNames are what the field that says yes or no is called, in lower case.
var consentNames = []string{"votegranted", "isvotegranted", "granted", "voted", "vote", "success", "ok", "accepted"}

// Consent returns the field in which a reply grants a vote or takes entries.
func Consent(reply Value) (field Value, found bool) {
	return reply.find(func(v Value) bool {
		return (v.Shape == Bool || v.Text == "0" || v.Text == "1") && slices.Contains(consentNames, strings.ToLower(v.Name))
	})
}
