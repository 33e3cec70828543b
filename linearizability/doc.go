// Package linearizability judges whether clients could have been talking to
// one correct server, and says why not when they could not.
//
// A history is linearizable if each operation can be given one instant between
// its call and its return, such that running the operations in the order of
// those instants gives every client the answer that it got (Herlihy and Wing,
// 1990).
//
// Build a [History], by hand or with a [Recorder], and pass it to [Check].
// The operations choose the model: strings and balances, versioned values, or
// a register with compare-and-set. A key whose answers each name their writes
// is decided by sorting, and Porcupine searches the rest. Check adds the models,
// reductions that keep unknown outcomes cheap, budgets, the first answer that
// cannot be right, and a small counterexample.
//
// Nothing here reads a clock: a history gets the same [Result] on every
// machine, inside a testing/synctest bubble or outside.
package linearizability
