package core

import (
	"encoding/json"
	"strconv"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// The controller is a key/value store whose B is the configurations, in JSON.
// So it has kvraft's sessions, snapshots and reads. The keys give the version
// of that JSON.
const (
	changeKey = "v1/change"
	LatestKey = "v1/config/latest"
)

// ConfigKey returns the key of a configuration. That of number 0 is never set.
func ConfigKey(num int) string { return "v1/config/" + strconv.Itoa(num) }

// Controller is the [machine.Policy] of that store. The only write that it
// allows is a [Change], which adds one configuration however often it is retried.
type Controller struct{ Rules Rules }

// Apply implements [machine.Policy].
func (c Controller) Apply(state *machine.State, request kvapi.Request) kvapi.Reply {
	change, isChange := c.ChangeIn(request.Command)
	if request.Command.Op.IsBusiness() && !isChange {
		return kvapi.Reply{Code: kvapi.Malformed}
	}
	reply := machine.Sessions{}.Apply(state, request)
	if _, ran := state.Data[changeKey]; ran { // so it was no retry
		delete(state.Data, changeKey)
		next := change.after(c.Latest(state), c.Rules)
		text := encode(next)
		state.Data[ConfigKey(next.Num)], state.Data[LatestKey] = text, text
	}
	return reply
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
	ok = command.Op == kvapi.Put && command.Key == changeKey && json.Unmarshal([]byte(command.Value), &change) == nil
	return change, ok && change.Validate() == nil
}

// Latest returns the latest configuration in a controller's state.
func (Controller) Latest(state *machine.State) shardapi.Config {
	return ConfigIn(state.Data[LatestKey])
}

// ConfigIn reads a value of the controller's. No value gives configuration 0.
func ConfigIn(value string) (config shardapi.Config) {
	if json.Unmarshal([]byte(value), &config) != nil {
		return shardapi.Config{}
	}
	return config
}

// encode gives equal text for equal values: it sorts the keys of a map.
func encode[T Change | shardapi.Config](value T) string {
	text, _ := json.Marshal(value) // which cannot fail for these types
	return string(text)
}
