package fault

import (
	"slices"
	"strings"
	"time"
)

// Words is the rest of a line of script. Its first fault sticks, and what is
// read after that means nothing.
type Words interface {
	More() bool
	Peek(skip int) string
	Accept(keyword string) bool
	OneOf(what string, choices ...string) string
	Word(what string) (text string, quoted bool)
	Int(what string, least, most int64) int64
	Duration(what string, least, most time.Duration) time.Duration
	Failf(format string, args ...any)
}

// maxTime bounds any time that a move names.
const maxTime = 5 * time.Minute

// Names is what a line may name. A role stands for a server, until [Cast] says which.
type Names struct{ Servers, Roles, Clients []string }

// Read reads the move that begins with one of [Verbs].
func Read(verb string, rest Words, names Names) Move { return verbs[verb](&reader{rest, names}) }

type reader struct {
	Words
	Names
}

func (r *reader) servers() []string { return slices.Concat(r.Servers, r.Roles) }

func (r *reader) server() string { return r.OneOf("node", r.servers()...) }

// party reads a server or a client.
func (r *reader) party() string {
	return r.OneOf("node or client", slices.Concat(r.servers(), r.Clients)...)
}

// parties reads one name or more, up to one of the keywords. "all" is every server.
func (r *reader) parties(until ...string) []string {
	if r.Accept("all") {
		return r.Servers
	}
	names := []string{r.party()}
	for r.More() && !slices.Contains(until, r.Peek(0)) {
		names = append(names, r.party())
	}
	return names
}

// serversBut reads one server or more, up to one of the keywords. None may be
// named twice, or be among those taken.
func (r *reader) serversBut(taken []string, until ...string) (names []string) {
	if len(taken) == 0 && r.Accept("all") {
		return r.Servers
	}
	for len(names) == 0 || r.More() && !slices.Contains(until, r.Peek(0)) {
		names = append(names, r.newName("node", r.servers(), slices.Concat(taken, names)))
	}
	return names
}

// newName reads one of the choices that has not been named yet.
func (r *reader) newName(what string, choices, named []string) string {
	left := without(choices, named...)
	if slices.Contains(named, r.Peek(0)) {
		r.Failf("%s is named twice", r.Peek(0))
	} else if len(left) == 0 && r.More() {
		r.Failf("did not expect %q here, as every %s has been named", r.Peek(0), what)
	}
	return r.OneOf(what, left...)
}

func words(list ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(list), func(word string) bool { return word == "" }), " ")
}

// introduced gives "from n1 n2", or nothing if there are no names.
func introduced(keyword string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return keyword + " " + words(names...)
}
