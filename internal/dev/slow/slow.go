// Package slow marks the tests that "make test" leaves to "make slow".
package slow

import "testing"

// Test skips a test under go test -short.
func Test(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("this test is slow; make slow runs it")
	}
}
