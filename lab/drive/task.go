package drive

import (
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// Task is a call of a client's that the history has no operation for.
type Task struct {
	Client     *lab.Client
	What       string
	Began, End record.Clue
	Done       bool
}

// StartTask runs work in a goroutine of the client's, and does not wait. Then may be nil.
func (r *Run) StartTask(client *lab.Client, what string, work, then func()) *Task {
	t := &Task{Client: client, What: what, Began: client.Begin(what)}
	// Real clocks move between two calls, and ids are taken from them.
	delay := time.Duration(1+t.Began.Seq%100) * time.Microsecond
	client.Go(func() {
		time.Sleep(delay)
		work()
	}, func() {
		text := "is done with " + what
		t.End = r.Emit(record.Event{Kind: record.Note, Node: client.Name, Text: text})
		t.End.Text, t.Done = client.Name+" "+text, true
		if then != nil {
			then()
		}
	})
	return t
}

// FinishTask waits for a task that group must be able to serve.
func (r *Run) FinishTask(t *Task, group []*lab.Server) {
	watch := r.Watch(group...)
	if !r.Await(Patience, func() bool { return t.Done }) {
		r.Fail(watch.Unfinished(t.Client))
	}
}
