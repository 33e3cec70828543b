package tests_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/linearizability"
)

// These break the rules, and reach the sentences, that no bug of the gallery is sure to.

type submitter interface {
	Submit(*kvapi.Request, *kvapi.Reply)
}

// KVServer is the reference's, with its replies spoiled.
type KVServer struct {
	sound submitter
	spoil func(*kvapi.Request, *kvapi.Reply)
}

func (kv *KVServer) Submit(request *kvapi.Request, reply *kvapi.Reply) {
	kv.sound.Submit(request, reply)
	kv.spoil(request, reply)
}

// spoiled also has a clerk that panics at an error, as the course's API must.
func spoiled(spoil func(*kvapi.Request, *kvapi.Reply)) lab.Implementation {
	impl := solution
	impl.KV = func(boot lab.Boot) lab.Node {
		node := solution.KV(boot)
		for i, service := range node.Services {
			if sound, ok := service.(submitter); ok {
				node.Services[i] = &KVServer{sound, spoil}
			}
		}
		return node
	}
	impl.Clerk = func(boot lab.ClerkBoot) lab.Clerk {
		do := solution.Clerk(boot)
		return func(ctx context.Context, input linearizability.Input) linearizability.Output {
			output := do(ctx, input)
			if output.Outcome != linearizability.OK && ctx.Err() == nil {
				panic("no answer")
			}
			return output
		}
	}
	return impl
}

func failure(t *testing.T, name string, impl lab.Implementation) *record.Check {
	t.Helper()
	result, _ := find(t, name).Run(impl, scenario.Options{Seed: 1})
	require.Equal(t, record.Fail, result.Status)
	return result.Cause
}

func TestABreachOfTheSessionContractIsNamedBeforeTheClerkPanics(t *testing.T) {
	second := func(code kvapi.Code) func(*kvapi.Request, *kvapi.Reply) {
		return func(request *kvapi.Request, reply *kvapi.Reply) {
			if request.Seq == 2 && reply.Code == kvapi.OK {
				reply.Code = code
			}
		}
	}
	for want, spoil := range map[string]func(*kvapi.Request, *kvapi.Reply){
		"one session is given to two clients": func(_ *kvapi.Request, reply *kvapi.Reply) { reply.Session = min(reply.Session, 1) },
		"with OK and no session":              func(_ *kvapi.Request, reply *kvapi.Reply) { reply.Session = 0 },
		"request 1 had been answered OK":      second(kvapi.SequenceGap),
		"no client has closed":                second(kvapi.SessionExpired),
		"no later request":                    second(kvapi.ResultForgotten),
		"no other command":                    second(kvapi.IdentityConflict),
		"it passes Validate":                  second(kvapi.Malformed),
	} {
		cause := failure(t, "kv/lossy", spoiled(spoil))
		assert.Equal(t, record.SessionContract, cause.Rule, want)
		assert.Contains(t, cause.Summary(), want)
		assert.NotEmpty(t, cause.Evidence, want)
	}
}

func TestAStalledCallLeadsWithWhatItsAttemptsMet(t *testing.T) {
	refusing := spoiled(func(_ *kvapi.Request, reply *kvapi.Reply) { *reply = kvapi.Reply{Code: kvapi.NotLeader} })
	assert.Regexp(t, `: c\d got no answer to .*\n  n\d, which leads, has answered Submit \d+ times since \S+ with Code:"?NOT_LEADER`,
		failure(t, "kv/minority", refusing).String())

	idle := solution
	idle.Clerk = func(lab.ClerkBoot) lab.Clerk {
		return func(ctx context.Context, _ linearizability.Input) (none linearizability.Output) {
			<-ctx.Done()
			return none
		}
	}
	assert.Regexp(t, `: c\d got no answer to .*\n  c\d has sent nothing since`, failure(t, "kv/minority", idle).String())
}

func TestAnAnswerFromAMinorityBreaksMajorityCommit(t *testing.T) {
	var ids atomic.Uint64
	hasty := spoiled(func(_ *kvapi.Request, reply *kvapi.Reply) {
		if reply.Code == kvapi.Timeout || reply.Code == kvapi.LeadershipLost {
			*reply = kvapi.Reply{Code: kvapi.OK, Session: kvapi.SessionID(1000 + ids.Add(1))}
		}
	})
	assert.Equal(t, record.MajorityCommit, failure(t, "kv/minority", hasty).Rule)
}

func TestAResultThatDoOpNeverGaveBreaksTheSubmitContract(t *testing.T) {
	careless := solution
	careless.Contract = lab.Contract{Versioned: true}
	careless.RSM = func(boot lab.Boot, _ lab.StateMachine) lab.Node {
		return lab.Node{
			GetState: func() (int, bool) { return 1, boot.Me == 0 },
			Submit:   func(any) (any, bool) { return "done", true },
		}
	}
	assert.Equal(t, record.SubmitContract, failure(t, "rsm/basic", careless).Rule)
}

func TestAScheduleThatIsNeverPlayedIsWarnedOf(t *testing.T) {
	result, _ := find(t, "sessions/cancelled-call").Run(solution, scenario.Options{Seed: 1, Skip: []int{0}})
	require.Len(t, result.Warnings, 1)
	assert.Equal(t, record.FaultDidNotFire, result.Warnings[0].Rule)
}
