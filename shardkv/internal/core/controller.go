package core

import (
	"encoding/json"
	"strconv"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// The controller is a key/value store whose B is the configurations and the
// ledger, in JSON. So it has kvraft's sessions, snapshots and reads. The keys give
// the version of that JSON.
const (
	LatestKey = "v1/config/latest"
	LedgerKey = "v1/ledger"
	reportKey = "v1/report"
	changeKey = "v2/change"
	// A change of version 1 is never refused. A stored log must give the same
	// configurations each time that it is applied.
	changeKeyV1 = "v1/change"
)

// ConfigKey returns the key of a configuration. That of number 0 is never set.
func ConfigKey(num int) string { return "v1/config/" + strconv.Itoa(num) }

// Controller is the [machine.Policy] of that store. The only writes that it allows
// are a [Report], and a [Change], which adds one configuration however often it is retried.
type Controller struct{ Rules Rules }

// Apply implements [machine.Policy].
func (c Controller) Apply(state *machine.State, request kvapi.Request) kvapi.Reply {
	if report, isReport := c.ReportIn(request.Command); isReport {
		ledger := LedgerIn(state.Data[LedgerKey])
		ledger.record(report)
		state.Data[LedgerKey] = encode(ledger)
		return kvapi.Reply{Code: kvapi.OK, Result: kvapi.Result{Value: state.Data[LedgerKey]}}
	}
	change, isChange := c.ChangeIn(request.Command)
	if request.Command.Op.IsBusiness() && !isChange {
		return kvapi.Reply{Code: kvapi.Malformed}
	}
	reply := machine.Sessions{}.Apply(state, request)
	key := request.Command.Key
	if _, ran := state.Data[key]; !isChange || !ran { // a retry does not run
		return reply
	}
	delete(state.Data, key)
	if key != changeKeyV1 && change.strands(c.lastWithGroups(state), c.Latest(state)) {
		reply.Result.Refusal = KeepsShards
		state.Sessions[request.Session].Last.Result = reply.Result
		return reply
	}
	next := change.after(c.Latest(state), c.Rules)
	text := encode(next)
	state.Data[ConfigKey(next.Num)], state.Data[LatestKey] = text, text
	return reply
}

func (c Controller) lastWithGroups(state *machine.State) shardapi.Config {
	config := c.Latest(state)
	for config.Num > 0 && len(config.Groups) == 0 {
		config = ConfigIn(state.Data[ConfigKey(config.Num-1)])
	}
	return config
}

// Lookup implements [machine.Policy].
func (Controller) Lookup(state *machine.State, s kvapi.SessionID, q int64) (machine.Saved, kvapi.Code) {
	return machine.Sessions{}.Lookup(state, s, q)
}

// Command returns the change as a client sends it.
func (c Change) Command() kvapi.Command {
	return kvapi.Command{Op: kvapi.Put, Key: changeKey, Value: encode(c)}
}

// ChangeIn undoes [Change.Command], if command holds a valid change.
func (Controller) ChangeIn(command kvapi.Command) (change Change, ok bool) {
	ok = command.Op == kvapi.Put && (command.Key == changeKey || command.Key == changeKeyV1) &&
		json.Unmarshal([]byte(command.Value), &change) == nil
	return change, ok && change.Validate() == nil
}

// Latest returns the latest configuration in a controller's state.
func (Controller) Latest(state *machine.State) shardapi.Config {
	return ConfigIn(state.Data[LatestKey])
}

// ConfigIn reads a value of the controller's. No value gives configuration 0.
func ConfigIn(value string) shardapi.Config { return decode[shardapi.Config](value) }

func decode[T shardapi.Config | Ledger](text string) (value T) {
	if json.Unmarshal([]byte(text), &value) != nil {
		return *new(T)
	}
	return value
}

// encode gives equal text for equal values: it sorts the keys of a map.
func encode[T Change | Report | Ledger | shardapi.Config](value T) string {
	text, _ := json.Marshal(value) // which cannot fail for these types
	return string(text)
}
