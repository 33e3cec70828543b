package drive

import (
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab/script"
)

// Reach is what the lab can do with code that offers no hooks. It says, before
// anything runs, which steps cannot be played and which claims cannot be judged.
type Reach struct {
	// Service says that the code is a key/value store, and not a bare Raft.
	Service bool `json:"service"`
	// Sums says that its clerk has add and withdraw.
	Sums bool `json:"sums"`
	// FaultsOnly says that a test has set up servers to which a script can give no work.
	FaultsOnly bool `json:"faultsOnly"`
}

// Unplayable returns the first line that needs the reference, or a call that the clerk lacks.
func (r Reach) Unplayable(s *script.Script) *script.Error {
	for _, line := range s.Lines {
		if why := r.whyUnplayable(s, script.Unwrapped(line.Step)); why != "" {
			return line.Errorf("%q cannot be played on someone's own code: %s", line.Text, why)
		}
	}
	return nil
}

func (r Reach) whyUnplayable(s *script.Script, step script.Step) string {
	const needsAHook = "it needs a hook that only the reference has"
	if r.FaultsOnly && givesWork(step) {
		return "only the test knows how to give its servers work"
	}
	if !r.Service && s.HasOpening() && isClients(step) {
		return "a bare Raft has no clients"
	}
	switch step := step.(type) {
	case script.Flaw:
		return "it puts a wrong part into the reference"
	case script.With:
		return either(slices.Contains(script.DesignOptions(), step.Option), "it chooses a design of the reference's", "")
	case script.Log, script.Term:
		return "the lab cannot write a disk in the code's own format"
	case script.Expire, script.Quota, fault.ClockRate, fault.Transfer:
		return needsAHook
	case fault.Restart:
		isClient := func(name string) bool { return slices.Contains(s.Clients, name) || name == script.Admin }
		return either(slices.ContainsFunc(step.Names, isClient), "only the reference's clerk has a disk to start from", "")
	case script.Send:
		return either(step.Request.Command.Op == kvapi.Read, "", needsAHook)
	case script.Client:
		return either(step.Window > 0, "the course's clerk has no window", "")
	case script.Register:
		return r.whyUnplayable(s, step.Client)
	case script.Call:
		return r.whyNoCall(step.Command)
	}
	return ""
}

func isClients(step script.Step) bool {
	switch step.(type) {
	case script.Client, script.Register:
		return true
	}
	return false
}

func givesWork(step script.Step) bool {
	switch step.(type) {
	case script.Propose, script.Join, script.Leave, script.MoveShard, script.Poll, script.HandOver, fault.ChangeMembers:
		return true
	}
	return isClients(step)
}

func (r Reach) whyNoCall(command kvapi.Command) string {
	switch isSum := command.Op == kvapi.Add || command.Op == kvapi.Withdraw; {
	case isSum && command.Value != "":
		return "only the reference has business keys"
	case command.Op == kvapi.Withdraw && !r.Sums:
		return "this store has no withdraw"
	}
	return ""
}

// ChangesMembers reports whether a script needs a Raft whose members can change.
func ChangesMembers(s *script.Script) bool {
	return s.Spares > 0 || slices.ContainsFunc(s.Lines, func(line script.Line) bool {
		_, changes := script.Unwrapped(line.Step).(fault.ChangeMembers)
		return changes
	})
}

// Wipes reports whether a script wipes a disk.
func Wipes(s *script.Script) bool {
	return slices.ContainsFunc(s.Lines, func(line script.Line) bool {
		damage, _ := script.Unwrapped(line.Step).(fault.DamageDisk)
		return damage.Damage == fault.Wipe
	})
}

// Unjudged lists the claims that cannot be judged. One is judged if every correct
// Raft must satisfy it, and it can be seen from outside. Terms and indexes can be
// seen, but they depend on the code's timers and no-ops.
func (r Reach) Unjudged(s *script.Script) (all []*script.Error) {
	reasons := r.reasons(s)
	for _, line := range s.Lines {
		if why := reasons[line.Number]; why != "" {
			all = append(all, line.Errorf("%q cannot be judged on someone's own code: %s", line.Text, why))
		}
	}
	return all
}

func (r Reach) reasons(s *script.Script) map[int]string {
	reasons, so := map[int]string{}, soFar{latest: map[string]kvapi.Op{}}
	for _, line := range s.Lines {
		var claim script.Claim
		switch step := script.Unwrapped(line.Step).(type) {
		case script.Call:
			so.latest[step.Client] = step.Command.Op
		case script.Send:
			so.latest[step.Client] = step.Request.Command.Op
		case script.Campaign:
			so.elected = either(len(step.Servers) > 1, anyone, step.Servers[0])
		case script.Elect:
			so.elected = step.Server
		case fault.ChangeMembers:
			so.elected = either(slices.Contains(step.Voters, so.elected), so.elected, anyone)
		case script.Expect:
			claim = step.Claim
		case script.Goal:
			claim = step.Claim
		}
		if why := r.whyUnjudged(claim, so); why != "" {
			reasons[line.Number] = why
		}
	}
	return reasons
}

// soFar is what the lines before a claim have done.
type soFar struct {
	latest map[string]kvapi.Op // each client's
	// elected is the server that the script has made the leader.
	elected string
}

// anyone is elected after a campaign of several, or when the leader has been removed.
const anyone = "anyone"

func (r Reach) whyUnjudged(claim script.Claim, so soFar) string {
	const onlyAFlaw = "only a flaw of the reference's brings that about"
	switch claim := claim.(type) {
	case script.Broken, script.Effects:
		return onlyAFlaw
	case script.Linearizable:
		return either(!bool(claim), onlyAFlaw, either(r.Service, "", "a bare Raft has no clients, and so no history"))
	case script.Got:
		switch {
		case !claim.Quoted && isUnseen(claim.Answer):
			return "the lab sees what a clerk returns, and not the codes or sessions that it is sent; if this is a value, put it in quotes"
		case so.latest[claim.Client] == kvapi.Add && !r.Sums && !strings.EqualFold(claim.Answer, nothing):
			return "this store has no add, so the lab appends the amount, and Append returns no sum; have a client get the key"
		}
	case script.State:
		switch claim.Property {
		case script.Role:
			return either(so.elected == anyone && claim.Want != script.Down, "which server wins that election depends on the code's own timers", "")
		case script.Members, script.HasApplied, script.HasNotApplied:
			return either(r.Service, "the lab cannot see what a Raft applies under a service", "")
		case script.Value:
			return "the lab cannot look into a replica's store; have a client get the key"
		default:
			return "that depends on the code's own state, timers or no-ops, and two correct solutions may differ in it"
		}
	}
	return ""
}

// isUnseen is true of a session, and of the codes in the replies that a clerk keeps to itself.
func isUnseen(answer string) bool {
	number, mayBeSession := strings.CutPrefix(answer, "s")
	_, err := strconv.ParseUint(number, 10, 64)
	return mayBeSession && err == nil || slices.Contains([]kvapi.Code{
		kvapi.LeadershipLost, kvapi.Timeout, kvapi.ResultForgotten, kvapi.SessionExpired, kvapi.NotLeader, kvapi.SequenceGap,
		kvapi.IdentityConflict, kvapi.QuotaExceeded, kvapi.SessionActive, kvapi.NotSoFar, kvapi.Malformed, "WRONG_GROUP",
	}, kvapi.Code(answer))
}
