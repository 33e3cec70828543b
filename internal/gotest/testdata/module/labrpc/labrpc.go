// Package labrpc is the least network that has the names which the tap goes by.
package labrpc

import (
	"reflect"
	"time"
)

type Server struct{ Receiver interface{} }

type Network struct {
	servers map[interface{}]*Server
	leadsTo map[interface{}]interface{}
	enabled map[interface{}]bool
}

type ClientEnd struct {
	network *Network
	endname interface{}
}

type request struct{ replyCh chan outcome }

type outcome struct{ ok bool }

func MakeNetwork() *Network {
	return &Network{map[interface{}]*Server{}, map[interface{}]interface{}{}, map[interface{}]bool{}}
}

func (n *Network) MakeEnd(endname interface{}) *ClientEnd {
	return &ClientEnd{n, endname}
}

func (n *Network) AddServer(servername interface{}, s *Server) {
	n.servers[servername] = s
}

func (n *Network) DeleteServer(servername interface{}) {
	delete(n.servers, servername)
}

func (n *Network) Connect(endname, servername interface{}) {
	n.leadsTo[endname] = servername
}

func (n *Network) Enable(endname interface{}, enabled bool) {
	n.enabled[endname] = enabled
}

func (e *ClientEnd) Call(svcMeth string, args, reply interface{}) bool {
	req := request{make(chan outcome)}
	time.AfterFunc(time.Millisecond, func() {
		s := e.network.servers[e.network.leadsTo[e.endname]]
		reached := s != nil && e.network.enabled[e.endname]
		if reached {
			function := reflect.ValueOf(s.Receiver).MethodByName(svcMeth)
			function.Call([]reflect.Value{reflect.ValueOf(svcMeth), reflect.ValueOf(args), reflect.ValueOf(reply)})
		}
		req.replyCh <- outcome{reached}
	})
	rep := <-req.replyCh
	return rep.ok
}
