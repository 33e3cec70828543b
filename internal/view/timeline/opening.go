package timeline

import (
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// Opening is where a view of a failure begins.
type Opening struct {
	// Moment is the finding's step, or else the wrong answer, or else the verdict.
	Moment int `json:"moment"`
	// Since is the moment from which changes are marked.
	Since int `json:"since"`
	// Lane is the server that it is about, or None.
	Lane int `json:"lane"`
	// Message is the one that the server was acting on, if Caused is set. If not,
	// it is only a recent one that the server got or sent, or None.
	Message int  `json:"message"`
	Caused  bool `json:"caused"`
}

// maxLastExchanges is how many requests of the opening's server are shown, with their replies.
const maxLastExchanges = 4

func (b *builder) open(f *Failure) Opening {
	o := Opening{Moment: f.Moment, Since: f.Moment - 1, Lane: None, Message: None}
	if len(f.Clues) > 0 {
		last := f.Clues[len(f.Clues)-1].Moment
		if o.Since = last - 1; b.Moments[last].Kind == record.Return {
			o.Moment = last
		}
	}
	if i := slices.IndexFunc(f.Blamed, b.isServer); i >= 0 {
		o.Lane = f.Blamed[i]
	}
	if b.findingAt != None {
		o.Moment, o.Lane, o.Since = b.findingAt, b.Moments[b.findingAt].Lane, min(b.momentOf[b.finding.Seq], b.findingAt)-1
		if index, known := b.messageOf[b.finding.Message]; known {
			o.Message, o.Caused = index, true
		}
	}
	if o.Message == None && !b.isServer(o.Lane) { // a client's last message may be to any server
		for _, clue := range f.Clues {
			if m := b.Moments[clue.Moment].Message; m != None && clue.Moment <= o.Moment {
				o.Message = m
			}
		}
	}
	if o.Message == None {
		o.Message = b.latestMessage(o, f.Blamed)
	}
	if o.Message != None {
		m := b.Messages[o.Message]
		if b.exhibit(m.Sent); !b.isServer(o.Lane) {
			o.Lane = m.To
			if !b.isServer(m.To) {
				o.Lane = m.From
			}
		}
		if reply := slices.IndexFunc(b.Messages, func(other Message) bool { return other.Request == o.Message }); reply >= 0 {
			b.exhibit(b.Messages[reply].Sent)
		}
	}
	b.exhibit(o.Moment)
	return o
}

// latestMessage prefers one that arrived, at the opening's lane or else at any that is blamed.
func (b *builder) latestMessage(o Opening, blamed []int) int {
	if o.Lane != None {
		blamed = []int{o.Lane}
	} else if lane := b.Moments[o.Moment].Lane; lane != None {
		blamed = []int{lane}
	}
	for _, kind := range []record.Kind{record.Delivered, record.Sent} {
		for _, m := range slices.Backward(b.Moments[:o.Moment+1]) {
			if m.Kind == kind && m.Message != None && (len(blamed) == 0 || slices.Contains(blamed, m.Lane)) {
				return m.Message
			}
		}
	}
	return None
}

// exhibitLeadUp adds what the opening's server last did. A panic or a stall has no clues of its own.
func (b *builder) exhibitLeadUp(o Opening) {
	b.exhibitLast(maxUpheavals/2, 0, o.Moment, isUpheaval)
	b.exhibitLast(maxLastDeeds, 0, o.Moment, func(m Moment) bool { return m.Lane == o.Lane && isDeed(m) })
	b.exhibitLast(maxLastExchanges, 0, o.Moment, func(m Moment) bool {
		return m.Message != None && m.Kind == record.Sent && b.Messages[m.Message].Request != None &&
			(b.Messages[m.Message].From == o.Lane || b.Messages[m.Message].To == o.Lane)
	})
}

// isParticular is false of a clue that only sets the scene, such as a crash or an election.
func (b *builder) isParticular(c Clue) bool {
	return b.Moments[c.Moment].Message != None || isDeed(b.Moments[c.Moment])
}

// maxLastPrints is how many are drawn. The page's panel has them all.
const maxLastPrints = 3

// exhibitPrints takes in the whole instant, as a print may come just after the step.
func (b *builder) exhibitPrints(o Opening) {
	last := o.Moment
	for last < b.now() && b.Moments[last+1].At == b.Moments[o.Moment].At {
		last++
	}
	b.exhibitLast(maxLastPrints, 0, last, func(m Moment) bool { return m.Kind == record.Log && (o.Lane == None || m.Lane == o.Lane) })
}
