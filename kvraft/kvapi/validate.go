package kvapi

import "fmt"

// The limits on one request.
const (
	MaxKeyBytes   = 4 << 10
	MaxValueBytes = 1 << 20 // of one Put or Append; appends may build a longer value
	MaxWindow     = 1024
	MaxQuota      = 1_000_000 // also the quota until a SetQuota lowers it
)

// Validate says what is wrong with r, if anything, in an error that wraps
// [Malformed]. It looks at r alone, so every replica reaches the same verdict.
func (r Request) Validate() error {
	if err := r.Command.Validate(); err != nil {
		return err
	}
	op := r.Command.Op
	switch {
	case (op.IsBusiness() || op == Status) && r.Seq < 1:
		return malformed("sequence number %d is below 1", r.Seq)
	case r.Acked < 0 || r.Acked > 0 && r.Acked >= r.Seq:
		return malformed("request %d cannot acknowledge %d", r.Seq, r.Acked)
	case r.Window < 0 || r.Window > MaxWindow:
		return malformed("window %d is not within 0 to %d", r.Window, MaxWindow)
	case r.IdleSince < 0:
		return malformed("log index %d is negative", r.IdleSince)
	}
	return nil
}

// Validate is the part of [Request.Validate] that concerns the command.
func (c Command) Validate() error {
	switch c.Op {
	case Get, Put, Append, Add, Withdraw, Register, KeepAlive, Close, Expire, SetQuota, Status, Read:
	default:
		return malformed("unknown operation %.40q", c.Op)
	}
	switch {
	case len(c.Key) > MaxKeyBytes:
		return malformed("a key of %d bytes is over the limit of %d", len(c.Key), MaxKeyBytes)
	case len(c.Value) > MaxValueBytes:
		return malformed("a value of %d bytes is over the limit of %d", len(c.Value), MaxValueBytes)
	case c.Op == SetQuota && (c.Amount < 1 || c.Amount > MaxQuota):
		return malformed("quota %d is not within 1 to %d", c.Amount, MaxQuota)
	case c.Amount < 0:
		return malformed("amount %d is negative", c.Amount)
	}
	return nil
}

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", Malformed, fmt.Sprintf(format, args...))
}
