package drive

import (
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/script"
	lin "github.com/raftlab/raftlab/linearizability"
)

// These are asked only about the claims that [Reach.Unjudged] lets pass.

func (s *steering) Look(x *lab.Server, claim script.State) Sight {
	switch claim.Property {
	case script.Role:
		// A follower cannot be told from a candidate, only that neither leads. A
		// leader that has been replaced has until its next heartbeat to find out.
		want := either(claim.Want == "leader", "leader", "not leader")
		if want != "leader" {
			s.Await(Timeout, func() bool { return !x.Leads() })
		}
		return Sight{"the role", want, either(x.Leads(), "leader", "not leader")}
	case script.Members:
		return Sight{"the configuration", claim.Want, s.members(x, claim.Want)}
	default:
		wanted := claim.Property == script.HasApplied
		applied := func() bool { return s.proposals[claim.Of] != nil && s.proposals[claim.Of].AppliedBy(x) }
		if wanted { // the code may be slow to apply
			s.Await(Timeout, applied)
		}
		return Sight{claim.Of, either(wanted, "applied", "not applied"), either(applied(), "applied", "not applied")}
	}
}

func (*steering) Effects() int { return 0 }

const nothing, inDoubt = "nothing", "an unknown outcome"

func (s *steering) Answer(claim script.Got) Sight {
	show := func(value string) string { return kvapi.Result{Value: value}.String() }
	sight := Sight{What: "the answer to " + claim.Client, Want: show(claim.Answer), Got: "OK"}
	c := s.clients[claim.Client]
	if !strings.EqualFold(claim.Answer, nothing) { // the clerk may be between two tries
		s.awaitAttempt(c)
	}
	switch op := c.Open; {
	case op == nil || !op.Returned:
		sight.Got = nothing
	case op.Output.Outcome != lin.OK:
		sight.Got = inDoubt
	case op.Output.Refusal != "" && op.Output.Refusal != lin.NoKey:
		sight.Got = string(op.Output.Refusal)
	case op.Input.Kind == lin.Put || op.Input.Kind == lin.Append || op.Input.Kind == lin.PutVersioned:
	case s.summed[op.Input.Key]:
		return Sight{sight.What, sight.Want, show(sum(op.Output.Value))}
	default:
		return Sight{sight.What, sight.Want, show(op.Output.Value)}
	}
	// A versioned Put that was sent twice may rightly end in ErrMaybe.
	mayBeOK := sight.Got == inDoubt && s.Impl.Versioned && strings.EqualFold(claim.Answer, "OK")
	if claim.Quoted {
		sight.Want = strconv.Quote(claim.Answer)
	} else if mayBeOK || strings.EqualFold(claim.Answer, sight.Got) {
		sight.Want = sight.Got
	}
	return sight
}

// sum gives "115" for "100+10+5", and anything else as it is.
func sum(value string) string {
	var total int64
	for term := range strings.FieldsSeq(strings.NewReplacer("+", " ", "-", " -").Replace(value)) {
		amount, err := strconv.ParseInt(term, 10, 64)
		if err != nil {
			return value
		}
		total += amount
	}
	return either(value == "", "", strconv.FormatInt(total, 10))
}
