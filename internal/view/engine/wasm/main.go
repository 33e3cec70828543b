//go:build js && wasm

// Command wasm is the playground's engine. It runs in a web worker, and answers
// each message of the page with one of its own.
package main

import (
	"runtime/debug"
	"syscall/js"

	"github.com/raftlab/raftlab/internal/view/whatif"
)

func main() {
	debug.SetGCPercent(400) // the collector has no other thread to run on

	// A callback must not block, and a run does. The page sends one request at a time.
	requests := make(chan string, 1)
	js.Global().Set("onmessage", js.FuncOf(func(_ js.Value, args []js.Value) any {
		requests <- args[0].Get("data").String()
		return nil
	}))
	js.Global().Call("postMessage", "{}")

	var server whatif.Server
	for request := range requests {
		js.Global().Call("postMessage", string(server.Answer([]byte(request))))
	}
}
