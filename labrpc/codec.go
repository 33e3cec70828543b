package labrpc

import (
	"bytes"
	"errors"
	"reflect"
	"runtime"
	"sync"

	"github.com/raftlab/raftlab/labrpc/labgob"
)

// body is a serialised message.
type body struct {
	wire  []byte        // its encoding
	value reflect.Value // points at what wire decodes to; shares nothing with the sender
}

// codec serialises messages.
//
// Most of gob's cost is describing and compiling a type, which a new encoder
// and decoder do for every message. So each type keeps one stream. A stream
// must be read in order and packets are not, so a message is decoded as soon
// as it is encoded, and the decoded copy is what travels.
type codec struct {
	streams sync.Map // reflect.Type → *stream
}

type stream struct {
	mu      sync.Mutex
	pipe    pipe
	encoder *labgob.LabEncoder
	decoder *labgob.LabDecoder
	flat    *flatType
}

// pipe counts writes. Gob makes one for a value and one more for each type
// that it has to describe first.
type pipe struct {
	bytes.Buffer
	writes int
}

func (p *pipe) Write(data []byte) (int, error) {
	p.writes++
	return p.Buffer.Write(data)
}

// seal serialises value.
func (c *codec) seal(value reflect.Value) (body, error) {
	for value.Kind() == reflect.Pointer {
		value = value.Elem()
	}
	if !value.IsValid() {
		return body{}, errors.New("it is nil")
	}
	fresh := reflect.New(value.Type())
	wire, err := c.transfer(value, fresh.Interface())
	return body{wire, fresh}, err
}

// open decodes b into what target points at.
func (c *codec) open(b body, target any) error {
	if to := reflect.ValueOf(target); to.IsValid() && to.Type() == b.value.Type() && !to.IsNil() && to.Elem().IsZero() {
		to.Elem().Set(b.value.Elem()) // just what decoding into a zero value gives
		return nil
	}
	_, err := c.transfer(b.value.Elem(), target)
	return err
}

// as decodes b as a value of type t.
func (c *codec) as(t reflect.Type, b body) (reflect.Value, error) {
	switch {
	case t == b.value.Type():
		return b.value, nil
	case b.value.Type().Elem().AssignableTo(t):
		return b.value.Elem(), nil
	}
	target := reflect.New(t)
	return target.Elem(), c.open(b, target.Interface())
}

// transfer encodes value and decodes it into target. It returns the encoding
// without descriptions of types, which is the same for a type's first message
// as for its hundredth.
func (c *codec) transfer(value reflect.Value, target any) ([]byte, error) {
	found, ok := c.streams.Load(value.Type())
	if !ok {
		found, _ = c.streams.LoadOrStore(value.Type(), &stream{flat: flatTypeOf(value.Type())})
	}
	s := found.(*stream)
	s.mu.Lock()
	defer s.mu.Unlock()

	wire, err := s.transfer(value, target)
	if err == nil && s.pipe.writes > 1 {
		wire, err = s.transfer(value, reflect.New(value.Type()).Interface())
	}
	if err != nil {
		s.encoder = nil // the two ends may now disagree on which types are known
	}
	return wire, err
}

func (s *stream) transfer(value reflect.Value, target any) ([]byte, error) {
	if s.encoder == nil {
		s.encoder, s.decoder = labgob.NewEncoder(&s.pipe), labgob.NewDecoder(&s.pipe)
	}
	s.pipe.Reset()
	s.pipe.writes = 0
	if err := s.encoder.EncodeValue(value); err != nil {
		return nil, err
	}
	wire := bytes.Clone(s.pipe.Bytes())
	if s.pipe.writes == 1 && s.flat.copy(value, target) { // the decoder has no description to miss
		return wire, nil
	}
	return wire, s.decoder.Decode(target)
}

// growStack gives a new goroutine the stack that it will need. Growing costs
// by the frame, so it is far cheaper now than twice over from deep inside gob.
//
//go:noinline
func growStack() {
	var frame [5 << 10]byte
	runtime.KeepAlive(&frame)
}
