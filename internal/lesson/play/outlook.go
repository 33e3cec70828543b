package play

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// shownOutlook is the latest outlook in the record, of a server or of the network.
type shownOutlook struct {
	record.Outlook
	at time.Duration
}

// showOutlooks records the timers, the leaders' progress and the faults in
// wait, each if it has changed by more than the passing of time.
func (pl *player) showOutlooks() {
	for _, s := range pl.servers {
		if s.Up() {
			pl.showOutlook(s.Name, pl.outlookOf(s))
		} else {
			delete(pl.outlooks, s.Name)
		}
	}
	var network record.Outlook
	for _, i := range pl.Moves().Interceptions() {
		if left := i.Intercept; !i.Ended {
			left.Count = max(0, left.Count-i.Caught) // that of "every" is 0
			network.Faults = append(network.Faults, left.String())
		}
	}
	pl.showOutlook("", network)
}

func (pl *player) outlookOf(s *server) (outlook record.Outlook) {
	rf := s.kv.Raft()
	outlook.Timer, _ = rf.ElectionTimer()
	if !s.Leads() {
		return outlook
	}
	for _, peer := range pl.inGroup(s.gid) {
		if next, match, known := rf.Progress(peer.Index); known {
			outlook.Followers = append(outlook.Followers, record.Follower{Node: peer.Name, Next: next, Match: match})
		}
	}
	return outlook
}

func (pl *player) showOutlook(node string, now record.Outlook) {
	was := pl.outlooks[node]
	if was.Timer > 0 && !pl.Moves().Frozen(node) {
		was.Timer -= pl.Now() - was.at
	}
	if (now.Timer-was.Timer).Abs() > time.Microsecond || !slices.Equal(now.Followers, was.Followers) || !slices.Equal(now.Faults, was.Faults) {
		pl.outlooks[node] = shownOutlook{now, pl.Now()}
		pl.Emit(record.Event{Kind: record.OutlookState, Node: node, Outlook: new(now)})
	}
}
