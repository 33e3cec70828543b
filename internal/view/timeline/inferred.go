package timeline

import (
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

func (b *builder) noteInferred(e *record.Event) {
	if e.Inferred == nil {
		return
	}
	if b.inferred[e.Node] = e.Inferred.Raft; e.Inferred.Names != nil {
		b.names[e.Node] = e.Inferred.Names
	}
}

// asInferred brings a standing into line with the server's structs, which are shown
// beside it. GetState lags behind them, since the lab can ask it only between steps.
func (b *builder) asInferred(node string, s Standing) Standing {
	state, known := b.inferred[node]
	if !known || s.Role == Down {
		return s
	}
	names := b.names[node]
	if names["term"] != "" && state.Term != s.Term {
		s.Term, s.Role = state.Term, "" // the role was that of another term
	}
	if names["role"] != "" && state.Role != "" {
		s.Role = brief(state.Role)
	}
	if names["vote"] != "" {
		s.VotedFor = brief(state.VotedFor)
	}
	return s
}

func (b *builder) updateInferred(lane *Lane, e *record.Event) {
	now, state := b.now(), e.Inferred
	facts := state.Held(b.names[e.Node])
	var saved Saved
	if text, stale := state.OnDisk(b.names[e.Node]); text != "" {
		facts, saved = append(facts, text), Saved{brief(text), stale}
	}
	if saved != lane.Saved.At(now) {
		lane.Saved.set(now, saved)
	}
	for i := range facts {
		facts[i] = brief(facts[i])
	}
	if !slices.Equal(facts, lane.Facts.At(now)) {
		lane.Facts.set(now, facts)
	}
	if log := shownLog(&state.Raft); !b.Opaque && !log.Equal(lane.Log.At(now)) {
		lane.Log.set(now, log)
	}
	for _, field := range state.Others {
		lane.setField(now, brief(field.Key), brief(field.Value))
	}
}

// forgetInferred keeps only what the server had last saved.
func (b *builder) forgetInferred(lane *Lane) {
	now := b.now()
	facts := slices.Clone(lane.Facts.At(now))
	lane.Facts.set(now, slices.DeleteFunc(facts, func(fact string) bool { return fact != lane.Saved.At(now).Text }))
	lane.Log.set(now, Log{})
	for path := range lane.Fields {
		lane.setField(now, path, "")
	}
}

func (l *Lane) setField(moment int, path, value string) {
	if l.Fields == nil {
		l.Fields = map[string]Track[string]{}
	}
	if track := l.Fields[path]; track.At(moment) != value {
		track.set(moment, value)
		l.Fields[path] = track
	}
}

// FieldsAt gives the fields as "path=value", in the order of their paths.
func (l *Lane) FieldsAt(moment int) (fields []string) {
	for path, track := range l.Fields {
		if value := track.At(moment); value != "" {
			fields = append(fields, path+"="+value)
		}
	}
	slices.Sort(fields)
	return fields
}
