package linearizability

// UnknownAppends is n appends that time out, and then some reads.
func UnknownAppends(n int, reads ...string) History { return unknownAppends(n, tagged, reads...) }
