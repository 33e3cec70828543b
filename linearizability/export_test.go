package linearizability

import "math/rand/v2"

// CourseHistory is ten clients with a correct server, for the benchmarks.
func CourseHistory(operations, keys int) History {
	w := workload{request: unique, operations: operations, clients: 10, keys: keys, unknown: 0.01}
	return w.run(rand.New(rand.NewPCG(1, 0)))
}

// UnknownAppends is n appends that time out, and then some reads.
func UnknownAppends(n int, reads ...string) History { return unknownAppends(n, tagged, reads...) }
