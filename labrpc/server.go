package labrpc

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Service is the handlers of one object.
type Service struct {
	handlers map[string]handler // by "Type.Method"
}

type handler struct {
	receiver, function reflect.Value
	args, reply        reflect.Type
}

// methods remembers each type's methods. Listing them is slow, and a server that restarts has the same.
var methods sync.Map // reflect.Type → []reflect.Method

func methodsOf(t reflect.Type) []reflect.Method {
	known, ok := methods.Load(t)
	if !ok {
		known, _ = methods.LoadOrStore(t, slices.Collect(t.Methods()))
	}
	return known.([]reflect.Method)
}

// MakeService offers each exported method of receiver that takes two
// parameters, the second a pointer, and returns nothing. It ignores the others.
func MakeService(receiver any) *Service {
	value := reflect.ValueOf(receiver)
	typeName := reflect.Indirect(value).Type().Name()
	service := &Service{handlers: map[string]handler{}}
	for _, method := range methodsOf(value.Type()) {
		t := method.Type // its first parameter is the receiver
		if t.NumIn() == 3 && t.In(2).Kind() == reflect.Pointer && t.NumOut() == 0 {
			service.handlers[typeName+"."+method.Name] = handler{value, method.Func, t.In(1), t.In(2).Elem()}
		}
	}
	return service
}

// run calls the handler with a fresh reply, and returns that serialised.
func (h handler) run(c *codec, request body) (body, error) {
	args, err := c.as(h.args, request)
	if err != nil {
		return body{}, fmt.Errorf("the handler cannot read these arguments: %w", err)
	}
	reply := reflect.New(h.reply)
	h.function.Call([]reflect.Value{h.receiver, args, reply})
	sealed, err := c.seal(reply)
	if err != nil {
		return body{}, fmt.Errorf("cannot send the reply: %w", err)
	}
	return sealed, nil
}

// Server is the services at one address, such as a Raft and the store above it.
type Server struct {
	mu       sync.Mutex
	handlers map[string]handler
	requests int
}

// MakeServer returns a server with no services.
func MakeServer() *Server { return &Server{handlers: map[string]handler{}} }

// AddService adds the handlers of service.
func (s *Server) AddService(service *Service) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.handlers, service.handlers)
}

// GetCount returns how many requests have reached the server.
func (s *Server) GetCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// accept counts a request and finds its handler.
func (s *Server) accept(method string) (handler, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	h, ok := s.handlers[method]
	if !ok {
		return h, fmt.Errorf("the server has no such handler; it has: %s",
			strings.Join(slices.Sorted(maps.Keys(s.handlers)), ", "))
	}
	return h, nil
}
