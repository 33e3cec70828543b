package probe

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/raftlab/raftlab/internal/lab/message"
	"github.com/raftlab/raftlab/internal/lab/stack"
)

// Change is the new value of one field, such as "Raft.nextIndex[2]". The length
// of a slice or a map is the field "len(Raft.log)".
type Change struct {
	Path string `json:"p"`
	Text string `json:"v,omitempty"` // a string is quoted, and of a long one this is the end
	Gone bool   `json:"g,omitempty"`
	// Field is the innermost field on the path, as "Raft.nextIndex". Only the first change to a path has it.
	Field string `json:"f,omitempty"`
	// A slice that looks like a log keeps its first Keep entries, and then has these.
	IsLog   bool    `json:"l,omitempty"`
	Keep    int     `json:"k,omitempty"`
	Entries []Entry `json:"e,omitempty"`
}

// MaxKeys is the size of the largest map that is read.
const MaxKeys = 64

// Other bounds on the walk.
const (
	maxDepth = 9
	maxItems = 16 // at the end of a slice
	maxTail  = 60 // bytes of a string
	maxNodes = 5000
)

// anyField stands for the name of a field whose items may have changed, if that is not known.
const anyField = "*"

// state finds what has changed in a server's structs since it last looked.
type state struct {
	code  stack.Code
	roots []root
	nodes int
	// Of the walk in progress:
	items string
	found []Change
}

type root struct {
	value reflect.Value
	node  *node
}

// node remembers one value, and the values below it.
type node struct {
	path, field string
	owner       string // the type that has the field
	parent      *node
	depth       int
	typ         reflect.Type // nil until it has been seen
	passedOver  bool

	seen     bool
	number   uint64 // a scalar, or a length
	text     string
	address  unsafe.Pointer
	children []*node
	keyed    map[string]*item
	log      *logReader
}

// item is what a map holds under one key.
type item struct {
	*node
	value reflect.Value
}

func newState(objects []any, code stack.Code) *state {
	s := &state{code: code}
	for _, object := range objects {
		if value := reflect.Indirect(reflect.ValueOf(object)); value.Kind() == reflect.Struct {
			s.roots = append(s.roots, root{value, &node{path: value.Type().Name()}})
		}
	}
	return s
}

// changes looks into a map or a log only if its length or address has changed,
// or if its field is called items.
func (s *state) changes(items string) []Change {
	s.items, s.found = items, nil
	for _, r := range s.roots {
		s.walk(r.node, r.value)
	}
	return s.found
}

func (s *state) child(parent *node, suffix, field string) *node {
	s.nodes++
	return &node{path: parent.path + suffix, field: field, owner: parent.owner, parent: parent, depth: parent.depth + 1}
}

func (s *state) walk(n *node, v reflect.Value) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	if !v.IsValid() {
		s.forget(n)
		return
	}
	if t := v.Type(); t != n.typ {
		s.forget(n)
		n.typ, n.passedOver = t, s.passesOver(n, t)
	}
	first, isNew := len(s.found), !n.seen
	switch kind := v.Kind(); {
	case n.passedOver:
	case kind == reflect.Struct:
		s.walkStruct(n, v)
	case kind == reflect.Slice, kind == reflect.Array:
		s.walkSlice(n, v)
	case kind == reflect.Map:
		s.walkMap(n, v)
	default:
		s.readScalar(n, v)
	}
	if isNew && n.seen && first < len(s.found) {
		s.found[first].Field = n.owner + "." + n.field
	}
}

// passesOver is true of a struct that is not the student's, such as a mutex or the course's
// Persister, and of one that the walk is inside of, which ends every cycle.
func (s *state) passesOver(n *node, t reflect.Type) bool {
	_, isStudents := s.code.Path(t.PkgPath() + "/")
	isForeign := t.Kind() == reflect.Struct && t.PkgPath() != "" && t.PkgPath() != "sync/atomic" && !isStudents && !s.isShared(t)
	if n.depth > maxDepth || s.nodes > maxNodes || isForeign || t.Name() == "Persister" {
		return true
	}
	for above := n.parent; above != nil && t.Kind() == reflect.Struct; above = above.parent {
		if above.typ == t {
			return true
		}
	}
	return n.parent != nil && slices.ContainsFunc(s.roots, func(r root) bool { return r.value.Type() == t })
}

// isShared is true of the types in which the lab's API keeps data, such as a shard configuration.
func (s *state) isShared(t reflect.Type) bool {
	return strings.HasPrefix(t.PkgPath(), s.code.Root) && strings.HasSuffix(t.PkgPath(), "api")
}

// forget says that all at and below n is gone.
func (s *state) forget(n *node) {
	if n.typ == nil {
		return
	}
	for _, child := range n.children {
		if child != nil {
			s.forget(child)
		}
	}
	for _, key := range sortedKeys(n.keyed) {
		s.forget(n.keyed[key].node)
	}
	switch {
	case n.log != nil:
		s.found = append(s.found, Change{Path: n.path, IsLog: true})
	case n.seen && n.keyed == nil && n.children == nil:
		s.found = append(s.found, Change{Path: n.path, Gone: true})
	}
	s.nodes -= len(n.children) + len(n.keyed)
	*n = node{path: n.path, field: n.field, owner: n.owner, parent: n.parent, depth: n.depth}
}

func (s *state) walkStruct(n *node, v reflect.Value) {
	if n.children == nil {
		n.children = make([]*node, v.NumField())
		for i := range n.children {
			switch field := n.typ.Field(i); {
			case field.Type.Kind() == reflect.Chan, field.Type.Kind() == reflect.Func, field.Name == "_":
			case n.typ.PkgPath() == "sync/atomic":
				n.children[i] = s.child(n, "", n.field)
			default:
				n.children[i] = s.child(n, "."+field.Name, field.Name)
				n.children[i].owner, _, _ = strings.Cut(n.typ.Name(), "[")
			}
		}
	}
	for i, child := range n.children {
		if child != nil {
			s.walk(child, v.Field(i))
		}
	}
}

func (s *state) readScalar(n *node, v reflect.Value) {
	var number uint64
	switch {
	case v.CanInt():
		number = uint64(v.Int())
	case v.CanUint():
		number = v.Uint()
	case v.Kind() == reflect.Bool && v.Bool():
		number = 1
	case v.Kind() == reflect.String:
		if text := v.String(); !n.seen || text != n.text {
			n.seen, n.text = true, text
			s.found = append(s.found, Change{Path: n.path, Text: quoteEnd(text)})
		}
		return
	case v.Kind() != reflect.Bool:
		return
	}
	if !n.seen || number != n.number {
		n.seen, n.number = true, number
		s.found = append(s.found, Change{Path: n.path, Text: message.Scalar(v).Text})
	}
}

func quoteEnd(text string) string {
	if len(text) > maxTail {
		text = "…" + strings.ToValidUTF8(text[len(text)-maxTail:], "")
	}
	return strconv.Quote(text)
}

// resized notes a new length, and reports whether the items of n may have changed.
func (s *state) resized(n *node, v reflect.Value) bool {
	var address unsafe.Pointer
	if v.Kind() != reflect.Array {
		address = v.UnsafePointer()
	}
	changed := !n.seen || uint64(v.Len()) != n.number
	if changed && n.log == nil {
		s.found = append(s.found, Change{Path: "len(" + n.path + ")", Text: strconv.Itoa(v.Len())})
	}
	changed = changed || address != n.address || s.items == anyField || s.items == n.field
	n.seen, n.number, n.address = true, uint64(v.Len()), address
	return changed
}

func (s *state) walkSlice(n *node, v reflect.Value) {
	if !n.seen {
		n.log, n.children = newLogReader(n.typ.Elem()), []*node{}
	}
	changed := s.resized(n, v)
	if n.log != nil {
		if changed {
			s.found = n.log.appendChange(s.found, n.path, v)
		}
		return
	}
	length := v.Len()
	if n.typ.Elem().Kind() == reflect.Uint8 || length > maxNodes/maxItems {
		length = 0
	}
	for i := len(n.children); i < length; i++ {
		n.children = append(n.children, s.child(n, "["+strconv.Itoa(i)+"]", n.field))
	}
	for i, child := range n.children {
		if i >= length {
			s.forget(child)
		} else if i >= length-maxItems || child.typ == nil {
			s.walk(child, v.Index(i))
		}
	}
}

func (s *state) walkMap(n *node, v reflect.Value) {
	if s.resized(n, v) {
		s.readKeys(n, v)
	} else if kind := n.typ.Elem().Kind(); kind != reflect.Pointer && kind != reflect.Map && kind != reflect.Interface {
		return
	}
	for _, item := range n.keyed {
		s.walk(item.node, item.value)
	}
}

func (s *state) readKeys(n *node, v reflect.Value) {
	old := n.keyed
	n.keyed = map[string]*item{}
	for entries := v.MapRange(); v.Len() <= MaxKeys && n.typ.Elem().Kind() != reflect.Chan && entries.Next(); {
		key := strings.Trim(message.Copy(entries.Key()).String(), `"`)
		known := old[key]
		if known == nil {
			known = &item{node: s.child(n, "["+key+"]", n.field)}
		}
		known.value, n.keyed[key] = entries.Value(), known
		delete(old, key)
	}
	for _, key := range sortedKeys(old) {
		s.forget(old[key].node)
		s.nodes--
	}
}

func sortedKeys(items map[string]*item) []string { return slices.Sorted(maps.Keys(items)) }
