package kvapi

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// String gives "s1".
func (s SessionID) String() string { return "s" + strconv.FormatUint(uint64(s), 10) }

// String gives "add balance 10". A key or value that is not a plain word is quoted.
func (c Command) String() string {
	switch c.Op {
	case Get, Read:
		return string(c.Op) + " " + word(c.Key)
	case Put, Append:
		return string(c.Op) + " " + word(c.Key) + " " + word(c.Value)
	case Add, Withdraw:
		text := string(c.Op) + " " + word(c.Key) + " " + strconv.FormatInt(c.Amount, 10)
		if c.Value != "" { // the service ignores it, but it makes this another command
			text += " for " + word(c.Value)
		}
		return text
	case SetQuota:
		return "set-quota " + strconv.FormatInt(c.Amount, 10)
	default:
		return word(string(c.Op))
	}
}

// String gives "(s1, 2, add balance 5)", or "expire s1" and the like.
func (r Request) String() string {
	switch op := r.Command.Op; {
	case op == Register && r.Window != 0:
		return fmt.Sprintf("register window %d", r.Window)
	case op == Register, op == SetQuota, op == Read:
		return r.Command.String()
	case op == Expire && r.IdleSince != 0:
		return fmt.Sprintf("expire %v if idle since %d", r.Session, r.IdleSince)
	case op == KeepAlive, op == Close, op == Expire:
		return fmt.Sprintf("%s %v", op, r.Session)
	case op == Status:
		return fmt.Sprintf("status (%v, %d)", r.Session, r.Seq)
	case r.Acked != 0:
		return fmt.Sprintf("(%v, %d, %v, acked %d)", r.Session, r.Seq, r.Command, r.Acked)
	default:
		return fmt.Sprintf("(%v, %d, %v)", r.Session, r.Seq, r.Command)
	}
}

// String gives the refusal, if there is one, or else the value.
func (r Result) String() string {
	if r.Refusal != "" {
		return string(r.Refusal)
	}
	return word(r.Value)
}

// word quotes text unless it can be read safely without.
func word(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./", r)
	}
	if text == "" || strings.ContainsFunc(text, special) {
		return strconv.Quote(text)
	}
	return text
}
