package machine_test

import (
	"strconv"

	"github.com/raftlab/raftlab/kvraft/kvapi"
)

// model is the protocol told another way. It never forgets or overwrites: it
// keeps a list of all that ever ran, and works out each answer from that list.
// Its only business is one text, appended to and read, and one balance.
type model struct {
	chosenIDs bool
	quota     int
	sessions  map[kvapi.SessionID]*modelSession // ended ones too
	ran       []execution
}

type modelSession struct {
	window, lastUsed int
	acked            int64
	ended            bool
}

type execution struct {
	kvapi.Request
	result kvapi.Result
}

func refuse(code kvapi.Code) kvapi.Reply { return kvapi.Reply{Code: code} }

func (m *model) live() (count int) {
	for _, s := range m.sessions {
		if !s.ended {
			count++
		}
	}
	return count
}

// business returns B, as the fold of all that ran.
func (m *model) business() (text string, balance int64) {
	for _, e := range m.ran {
		switch {
		case e.Command.Op == kvapi.Append:
			text += e.Command.Value
		case e.Command.Op == kvapi.Add:
			balance += e.Command.Amount
		case e.Command.Op == kvapi.Withdraw && e.result.Refusal == "":
			balance -= e.Command.Amount
		}
	}
	return text, balance
}

func (m *model) evaluate(command kvapi.Command) kvapi.Result {
	switch text, balance := m.business(); {
	case command.Op == kvapi.Get:
		return kvapi.Result{Value: text}
	case command.Op == kvapi.Add:
		return kvapi.Result{Value: strconv.FormatInt(balance+command.Amount, 10)}
	case command.Op == kvapi.Withdraw && balance < command.Amount:
		return kvapi.Result{Refusal: kvapi.InsufficientFunds}
	case command.Op == kvapi.Withdraw:
		return kvapi.Result{Value: strconv.FormatInt(balance-command.Amount, 10)}
	}
	return kvapi.Result{}
}

func (m *model) find(s kvapi.SessionID, q int64) (found *execution, highest int64) {
	for i, e := range m.ran {
		if e.Session == s {
			highest = max(highest, e.Seq)
			if e.Seq == q {
				found = &m.ran[i]
			}
		}
	}
	return found, highest
}

// span returns the numbers that a session still answers for.
func (m *model) span(id kvapi.SessionID) (first, last int64) {
	switch _, highest := m.find(id, 0); {
	case m.chosenIDs:
		return highest + 1, 1 << 62
	case m.sessions[id].window > 0:
		return m.sessions[id].acked + 1, m.sessions[id].acked + int64(m.sessions[id].window)
	default:
		return highest, highest + 1
	}
}

func (m *model) apply(index int, r kvapi.Request) kvapi.Reply {
	s, op := m.sessions[r.Session], r.Command.Op
	opens := op == kvapi.Register || m.chosenIDs && s == nil && op.IsBusiness()
	switch {
	case r.Seq < 1 && (op.IsBusiness() || op == kvapi.Status), m.chosenIDs && op == kvapi.Register:
		return refuse(kvapi.Malformed)
	case op == kvapi.SetQuota:
		m.quota = int(r.Command.Amount)
		return refuse(kvapi.OK)
	case opens && m.live() >= m.quota:
		return refuse(kvapi.QuotaExceeded)
	case op == kvapi.Register:
		id := kvapi.SessionID(len(m.sessions) + 1)
		m.sessions[id] = &modelSession{window: r.Window, lastUsed: index}
		return kvapi.Reply{Code: kvapi.OK, Session: id}
	case opens:
		m.sessions[r.Session] = &modelSession{}
		return m.submit(index, r)
	case s == nil && m.chosenIDs && op == kvapi.Status:
		return refuse(kvapi.NotSoFar)
	case s == nil && m.chosenIDs:
		m.sessions[r.Session] = &modelSession{ended: true}
		return refuse(kvapi.SessionExpired)
	case s == nil || s.ended:
		return refuse(kvapi.SessionExpired)
	case op == kvapi.Status:
		return m.status(r)
	case op.IsBusiness():
		return m.submit(index, r)
	case op == kvapi.KeepAlive:
		s.lastUsed = index
	case r.IdleSince > 0 && r.IdleSince < s.lastUsed:
		return refuse(kvapi.SessionActive)
	default:
		s.ended = true
	}
	return refuse(kvapi.OK)
}

func (m *model) status(r kvapi.Request) kvapi.Reply {
	first, _ := m.span(r.Session)
	switch earlier, _ := m.find(r.Session, r.Seq); {
	case r.Seq < first:
		return refuse(kvapi.ResultForgotten)
	case earlier == nil:
		return refuse(kvapi.NotSoFar)
	default:
		return kvapi.Reply{Code: kvapi.OK, Result: earlier.result}
	}
}

func (m *model) submit(index int, r kvapi.Request) kvapi.Reply {
	s := m.sessions[r.Session]
	s.lastUsed, s.acked = index, max(s.acked, r.Acked)
	first, last := m.span(r.Session)
	switch earlier, _ := m.find(r.Session, r.Seq); {
	case r.Seq < first && m.chosenIDs && r.Command.Op != kvapi.Add && r.Command.Op != kvapi.Withdraw:
		return kvapi.Reply{Code: kvapi.OK, Result: m.evaluate(r.Command)}
	case r.Seq < first:
		return refuse(kvapi.ResultForgotten)
	case r.Seq > last:
		return refuse(kvapi.SequenceGap)
	case earlier != nil && earlier.Command != r.Command:
		return refuse(kvapi.IdentityConflict)
	case earlier != nil:
		return kvapi.Reply{Code: kvapi.OK, Result: earlier.result}
	}
	result := m.evaluate(r.Command)
	m.ran = append(m.ran, execution{r, result})
	return kvapi.Reply{Code: kvapi.OK, Result: result}
}
