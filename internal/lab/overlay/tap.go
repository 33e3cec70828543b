package overlay

import (
	"bytes"
	_ "embed" // for the tap
	"strings"

	"github.com/raftlab/raftlab/internal/lab/message"
)

//go:embed tap.go.txt
var tapAddition string

// tapFiles are package testing/labtap. As a part of Go's library, any module can import it.
func tapFiles() map[string]string {
	files := map[string]string{"testing/labtap/tap.go": tapAddition}
	entries, _ := message.Source.ReadDir(".") // these are embedded, and so are there
	for _, entry := range entries {
		text, _ := message.Source.ReadFile(entry.Name())
		files["testing/labtap/"+entry.Name()] = strings.Replace(string(text), "package message", "package labtap", 1)
	}
	return files
}

// taps go by the names in the course's labrpc, which have been the same in every year.
// Each puts its call at the end of the line that holds its mark.
var taps = []struct{ mark, call string }{
	{"package labrpc", `; import "testing/labtap"`},
	{"*Network) MakeEnd(", "labtap.MakeEnd()"},
	{"*Network) AddServer(", "labtap.AddServer(servername)"},
	{"*Network) DeleteServer(", "labtap.DeleteServer(servername)"},
	{"*Network) Connect(", "labtap.Connect(endname, servername)"},
	{"*Network) Enable(", "labtap.Enable(endname, enabled)"},
}

// Tap returns the edits that make the course's labrpc report its messages, or nil if source is not that.
func Tap(source []byte) (edits []Edit) {
	for _, tap := range taps {
		at := bytes.Index(source, []byte(tap.mark))
		if at < 0 {
			return nil
		}
		at += max(0, bytes.IndexAny(source[at:], "\r\n"))
		edits = append(edits, Edit{at, at, tap.call})
	}
	for _, e := range []edit{
		swap("rep := <-req.replyCh", "labtap.Send(req.replyCh, e.endname, svcMeth, args); rep := <-req.replyCh; labtap.Return(req.replyCh, rep.ok)"),
		swap("function.Call(", "labtap.Handle(req.replyCh, function, "),
	} {
		at := bytes.Index(source, []byte(e.old))
		if at < 0 {
			return nil
		}
		edits = append(edits, Edit{at, at + len(e.old), e.new})
	}
	return edits
}
