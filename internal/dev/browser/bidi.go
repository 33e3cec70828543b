package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// bidi is a connection in WebDriver BiDi, the W3C's protocol, which is the only one that Firefox speaks.
type bidi struct {
	socket *websocket.Conn
	stop   func()

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan bidiMessage
	tabs    map[string]*hearing
}

// bidiMessage is an answer, or an event if it has a Method.
type bidiMessage struct {
	ID      int
	Result  json.RawMessage
	Error   string
	Message string

	Method string
	Params struct {
		Context, Text string
		Source        struct{ Context string }
		Request       struct{ URL string }
	}
}

// listen hands out messages until the browser has gone.
func (b *bidi) listen() {
	for {
		var m bidiMessage
		if wsjson.Read(context.Background(), b.socket, &m) != nil {
			return
		}
		b.mu.Lock()
		answer, tab := b.waiting[m.ID], b.tabs[m.Params.Context+m.Params.Source.Context]
		delete(b.waiting, m.ID)
		b.mu.Unlock()
		switch {
		case answer != nil:
			answer <- m
		case tab == nil:
		case m.Method == "log.entryAdded":
			tab.logged(m.Params.Text)
		case m.Method == "network.beforeRequestSent":
			tab.requested(m.Params.Request.URL)
		case m.Method == "browsingContext.downloadEnd":
			tab.endDownload()
		}
	}
}

// ask sends a command whose parameters are JSON, and reads its result.
func ask[Result any](b *bidi, method, params string) (result Result, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	answer := make(chan bidiMessage, 1)
	b.mu.Lock()
	b.lastID++
	command := fmt.Appendf(nil, `{"id":%d,"method":%q,"params":%s}`, b.lastID, method, params)
	b.waiting[b.lastID] = answer
	b.mu.Unlock()
	if err := b.socket.Write(ctx, websocket.MessageText, command); err != nil {
		return result, err
	}
	select {
	case m := <-answer:
		if m.Error != "" {
			return result, fmt.Errorf("%s: %s: %s", method, m.Error, m.Message)
		}
		return result, json.Unmarshal(m.Result, &result)
	case <-ctx.Done():
		return result, fmt.Errorf("%s: %w", method, ctx.Err())
	}
}

func (b *bidi) tell(method, params string) error {
	_, err := ask[struct{}](b, method, params)
	return err
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // any string can be
	return string(encoded)
}
