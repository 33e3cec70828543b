package scenario

import (
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// task is a call of a client's that the history has no operation for.
type task struct {
	client     *lab.Client
	what       string
	began, end record.Clue
	done       bool
}

// startTask runs work in a goroutine of the client's, and does not wait. Then may be nil.
func (r *run) startTask(client *lab.Client, what string, work, then func()) *task {
	t := &task{client: client, what: what, began: client.Begin(what)}
	// Real clocks move between two calls, and ids are taken from them.
	delay := time.Duration(1+t.began.Seq%100) * time.Microsecond
	client.Go(func() {
		time.Sleep(delay)
		work()
	}, func() {
		text := client.Name + " is done with " + what
		t.end = r.Emit(record.Event{Kind: record.Note, Node: client.Name, Text: text})
		t.end.Text, t.done = text, true
		if then != nil {
			then()
		}
	})
	return t
}

// finishTask waits for a task that group must be able to serve.
func (r *run) finishTask(t *task, group []*server) {
	watch := r.Watch(group...)
	if !r.Await(patience, func() bool { return t.done }) {
		r.Fail(watch.Unfinished(t.client))
	}
}
