package lab

// mailbox is what an incarnation's goroutines have posted. The incarnation's lock guards it.
type mailbox struct {
	mail []func()
	// The first dated items were posted before GetState gave datedTerm.
	dated, datedTerm int
}

// post has the script's goroutine run news, unless this incarnation is over.
func (in *incarnation) post(news func()) { in.postAfterPoll(news, 0) }

// postAfterPoll is post for a goroutine that has just been given term by GetState.
func (in *incarnation) postAfterPoll(news func(), term int) {
	if in.halted.Load() {
		return
	}
	in.mu.Lock()
	if term != 0 {
		in.dated, in.datedTerm = len(in.mail), term
	}
	in.mail = append(in.mail, news)
	in.hasMail.Store(true)
	in.mu.Unlock()
	in.server.cluster.scheduler.ring()
}

func (in *incarnation) readMail() {
	if !in.hasMail.Load() { // the usual case, and cheaper than the lock
		return
	}
	in.mu.Lock()
	box := in.mailbox
	in.mailbox = mailbox{}
	in.hasMail.Store(false)
	in.mu.Unlock()
	for i, news := range box.mail {
		if in.termAfter = 0; i < box.dated {
			in.termAfter = box.datedTerm
		}
		news()
	}
}
