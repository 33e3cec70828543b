package fault

import (
	"fmt"
	"slices"
	"strconv"
)

func init() {
	verbs["crash"] = func(r *reader) Move { return Crash{r.parties()} }
	verbs["restart"] = func(r *reader) Move { return Restart{r.parties()} }
	verbs["crash-at"] = readCrashAt
}

// Crash stops servers or clients. Only their disks survive.
type Crash struct{ Names []string }

func (m Crash) String() string { return introduced("crash", m.Names) }

func (m Crash) obstacle(p *Player) error {
	for i, name := range m.Names {
		if !p.cluster.Process(name).Up() || slices.Contains(m.Names[:i], name) {
			return fmt.Errorf("%s is down already", name)
		}
	}
	return nil
}

func (m Crash) play(p *Player) {
	for _, name := range m.Names {
		if process := p.cluster.Process(name); process.Up() {
			process.Crash()
		}
		p.net.Drop(p.frozen[name]...)
		delete(p.frozen, name)
		delete(p.armed, name)
		delete(p.slowed, name)
	}
}

// Restart starts servers or clients from their disks. It first crashes all of them that are up.
type Restart struct{ Names []string }

func (m Restart) String() string { return introduced("restart", m.Names) }

func (m Restart) play(p *Player) {
	Crash(m).play(p)
	for _, name := range m.Names {
		if process := p.cluster.Process(name); !process.Up() {
			process.Start()
			p.setClock(name)
		}
	}
}

// Point is a moment inside a server's work at which it can be made to crash.
type Point string

// The points.
const (
	Never        Point = "never"
	CallLeaves   Point = "call"   // a request has just left
	AnswerLeaves Point = "answer" // a reply has just left
	BeforeSave   Point = "before-save"
	AfterSave    Point = "after-save"
	// These two are at the saves that store a new snapshot.
	BeforeSnapshot Point = "before-snapshot"
	AfterSnapshot  Point = "after-snapshot"
)

// CrashAt has a server crash when it next comes to a point, or once it has passed
// it Skip times. What it has sent travels on. [Never] calls the crash off.
type CrashAt struct {
	Server string
	Point  Point
	Skip   int
}

func readCrashAt(r *reader) Move {
	m := CrashAt{Server: r.server()}
	m.Point = Point(r.OneOf("point", string(CallLeaves), string(AnswerLeaves), string(BeforeSave), string(AfterSave),
		string(BeforeSnapshot), string(AfterSnapshot), string(Never)))
	if r.Accept("skip") {
		m.Skip = int(r.Int("count", 0, maxCount))
	}
	return m
}

func (m CrashAt) String() string {
	text := words("crash-at", m.Server, string(m.Point))
	if m.Skip > 0 {
		text += " skip " + strconv.Itoa(m.Skip)
	}
	return text
}

func (m CrashAt) obstacle(p *Player) error {
	if m.Point == Never && !p.armed[m.Server] {
		return fmt.Errorf("no crash awaits %s", m.Server)
	}
	return p.running(m.Server)
}

func (m CrashAt) play(p *Player) {
	p.armed[m.Server] = m.Point != Never
	left := m.Skip
	p.cluster.Server(m.Server).CrashAt(func(at Point) bool {
		if at == m.Point {
			left--
		}
		return left < 0
	})
}
