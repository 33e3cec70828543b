package linearizability

// Kind names what an operation does.
type Kind string

// The operations that the models understand.
const (
	Get          Kind = "get"           // Key → Value
	Put          Kind = "put"           // Key, Value
	Append       Kind = "append"        // Key, Value
	Add          Kind = "add"           // Key, Amount → the new balance in Value
	Withdraw     Kind = "withdraw"      // Key, Amount → the new balance in Value
	GetVersioned Kind = "get-versioned" // Key → Value, Version
	PutVersioned Kind = "put-versioned" // Key, Value, Version
	Read         Kind = "read"          // Key → Value
	Write        Kind = "write"         // Key, Value
	CAS          Kind = "cas"           // Key, Expect, Value
)

// Input is what a client asked for.
type Input struct {
	Kind    Kind   `json:"kind"`
	Key     string `json:"key,omitempty"`
	Value   string `json:"value,omitempty"`
	Amount  int64  `json:"amount,omitempty"`
	Version uint64 `json:"version,omitempty"`
	Expect  string `json:"expect,omitempty"`
}

// Refusal is an answer of the business rules: the operation ran, saw the
// state, and changed nothing. The model checks it like any other result.
type Refusal string

// The refusals that the models understand.
const (
	InsufficientFunds Refusal = "INSUFFICIENT_FUNDS"
	NotANumber        Refusal = "NOT_A_NUMBER"
	Overflow          Refusal = "OVERFLOW"
	NoKey             Refusal = "NO_KEY"
	WrongVersion      Refusal = "WRONG_VERSION"
)

// Outcome says how much a client knows about its operation.
type Outcome string

// The three things that a client can know.
const (
	OK      Outcome = "ok"      // it ran once, between call and return
	Failed  Outcome = "failed"  // it never ran, and never will
	Unknown Outcome = "unknown" // it runs once at any time after the call, or never
)

// Output is what the client learned.
type Output struct {
	Outcome Outcome `json:"outcome"`
	Value   string  `json:"value,omitempty"`
	Version uint64  `json:"version,omitempty"`
	Refusal Refusal `json:"refusal,omitempty"`
}

// Operation is one request, with all its retries.
type Operation struct {
	Client string
	Input  Input
	Output Output
	// Call and Return are stamps from one rising counter, not times: equal
	// times would count as concurrent, and hide violations in virtual time.
	// Return means nothing when the outcome is Unknown.
	Call, Return int64
	// Line is where the call stands in its file, or 0.
	Line int
}

// History is the operations of one run, in the order of their calls.
type History []Operation
