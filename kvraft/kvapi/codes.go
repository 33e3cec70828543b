package kvapi

import "errors"

// Code says how an attempt ended. A code other than [OK] serves as an error.
// The empty code is not an answer.
type Code string

// OK means that the request has run, once, and that the reply has its result.
const OK Code = "OK"

// These codes leave the client without a result: the request may have run.
const (
	// LeadershipLost: the server put the attempt in its log and then stopped
	// leading. The entry may still commit. Retry with the same identity.
	LeadershipLost Code = "LEADERSHIP_LOST"
	// Timeout: the server gave up waiting. Retry with the same identity.
	Timeout Code = "TIMEOUT"
	// ResultForgotten: the session has moved past this sequence number, and
	// this request can never run from now on. In a serial session it did run,
	// unless its number was used for another command. Only the result is unknown.
	ResultForgotten Code = "RESULT_FORGOTTEN"
	// SessionExpired: the session is gone, with all it knew, or never was.
	SessionExpired Code = "SESSION_EXPIRED_OR_UNKNOWN"
)

// These codes speak for one attempt only. That attempt had no effect, but
// another copy of the request may be in flight, and may run later.
const (
	// NotLeader: try another server.
	NotLeader Code = "NOT_LEADER"
	// SequenceGap: an earlier request of the session has to complete first.
	SequenceGap Code = "SEQUENCE_GAP"
	// IdentityConflict: another command has run under this (s, q).
	IdentityConflict Code = "IDENTITY_CONFLICT"
	// QuotaExceeded: a Register found as many live sessions as are allowed.
	QuotaExceeded Code = "QUOTA_EXCEEDED"
	// SessionActive: an Expire found the session used after its IdleSince.
	SessionActive Code = "SESSION_ACTIVE"
	// NotSoFar: a Status found that the request has not run up to now.
	NotSoFar Code = "NOT_SO_FAR"
	// Malformed: the request fails [Request.Validate].
	Malformed Code = "MALFORMED"
)

// Error returns the code's name.
func (c Code) Error() string { return string(c) }

// An error from a clerk's Do wraps exactly one of these two, beside its cause:
// a [Code] or the context's error. Test for them with [errors.Is].
var (
	// ErrNotSent means that the command did not run and never will. A clerk
	// can know that only of a request that it never sent, and has not left saved.
	ErrNotSent = errors.New("not sent")
	// ErrOutcomeUnknown means that the command may have run, or may yet, once.
	// To send it again as a new request is to risk a second effect.
	ErrOutcomeUnknown = errors.New("outcome unknown")
)
