package main

import (
	"context"
	"errors"
)

// untilInterrupted abandons work that cannot be cancelled, such as a read from
// a terminal. The process is about to end.
func untilInterrupted[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, errors.New("interrupted before a verdict")
	}
}
