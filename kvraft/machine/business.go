package machine

import (
	"cmp"
	"math"
	"strconv"

	"github.com/raftlab/raftlab/kvraft/kvapi"
)

// Execute runs a valid business command on B, as often as it is called.
func (s *State) Execute(command kvapi.Command) kvapi.Result {
	switch command.Op {
	case kvapi.Put:
		s.Data[command.Key] = command.Value
		return kvapi.Result{}
	case kvapi.Append:
		s.Data[command.Key] += command.Value
		return kvapi.Result{}
	case kvapi.Add, kvapi.Withdraw:
		return s.changeBalance(command)
	default:
		return kvapi.Result{Value: s.Data[command.Key]}
	}
}

func (s *State) changeBalance(command kvapi.Command) kvapi.Result {
	balance, err := strconv.ParseInt(cmp.Or(s.Data[command.Key], "0"), 10, 64)
	switch {
	case err != nil:
		return kvapi.Result{Refusal: kvapi.NotANumber}
	case command.Op == kvapi.Withdraw && balance < command.Amount:
		return kvapi.Result{Refusal: kvapi.InsufficientFunds}
	case command.Op == kvapi.Withdraw:
		balance -= command.Amount
	case balance > math.MaxInt64-command.Amount:
		return kvapi.Result{Refusal: kvapi.Overflow}
	default:
		balance += command.Amount
	}
	s.Data[command.Key] = strconv.FormatInt(balance, 10)
	return kvapi.Result{Value: s.Data[command.Key]}
}
