// Package sample has a record for the tests of the views.
package sample

import (
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// UnsavedVote is a diagnosed failure of a Raft with names of its own.
func UnsavedVote() *record.Record {
	names := map[string]string{"term": "amt", "vote": "stimme", "log": "buch"}
	saved := &record.Raft{Term: 2}
	ask := record.Message{ID: 1, Method: "Raft.Stimme", Fields: "Amt:2 Wer:1", Kind: record.VoteRequest}
	grant := record.Message{ID: 2, Method: "Raft.Stimme", ReplyTo: 1, Fields: "Granted:true", Kind: record.VoteReply}
	const second = time.Second
	return &record.Record{Header: record.Header{Name: "persistence/vote", Seed: 1, Replay: "go test ./raft -run vote"}, Events: []record.Event{
		{Seq: 1, Kind: record.Boot, Node: "n1"},
		{Seq: 2, Kind: record.Boot, Node: "n2"},
		{Seq: 3, Kind: record.Boot, Node: "n3"},
		{Kind: record.InferredState, Node: "n3", Inferred: &record.Inferred{
			Raft: *saved, Saved: saved, Names: names, Others: []record.Pair{{Key: "resets", Value: "1"}},
		}},
		{Seq: 4, At: second, Kind: record.Sent, Node: "n2", Peer: "n3", Message: ask},
		{Seq: 5, At: second, Kind: record.Delivered, Node: "n2", Peer: "n3", Message: ask},
		{At: second, Kind: record.Log, Node: "n3", Text: "voting"},
		{At: second, Kind: record.InferredState, Node: "n3", Inferred: &record.Inferred{
			Raft: record.Raft{Term: 2, VotedFor: "n2"}, Saved: saved, Others: []record.Pair{{Key: "resets", Value: "2"}},
		}},
		{Seq: 6, At: second, Kind: record.Sent, Node: "n3", Peer: "n2", Message: grant},
		{Seq: 7, At: second, Kind: record.Delivered, Node: "n3", Peer: "n2", Message: grant},
		{Seq: 8, At: 2 * second, Kind: record.Crash, Node: "n3"},
		{Seq: 9, At: 2 * second, Kind: record.Restart, Node: "n3"},
		{Seq: 10, At: 3 * second, Kind: record.Role, Node: "n1", Term: 2, Leader: true},
		{Seq: 11, At: 3 * second, Kind: record.Checked, Check: &record.Check{
			Status: record.Fail, Rule: record.ElectionSafety, Detail: "n1 and n2 both lead term 2", Nodes: []string{"n1", "n2"},
			Evidence: []record.Clue{{Seq: 6, At: second, Text: "n3 grants n2 a vote"}, {Seq: 9, At: 2 * second, Text: "n3 restarts"}},
		}},
		{At: 3 * second, Kind: record.Diagnosed, Finding: &record.Finding{
			Summary: "n3 granted n2 a vote that it had not saved", Certainty: record.WrongStep,
			Where: []record.Place{{File: "raft/wahl.go", Line: 38, Function: "(*Raft).Stimme", Source: "rf.stimme = args.Wer"}},
			Node:  "n3", At: second, Seq: 5, Message: 1, Before: "amt=2 stimme=-1", After: "amt=2 stimme=1",
		}},
		{At: 3 * second, Kind: record.End},
	}}
}
