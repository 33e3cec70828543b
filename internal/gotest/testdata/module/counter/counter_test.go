package counter

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io/ioutil"
	"log"
	"math/rand"
	"net"
	"os/exec"
	"sync"
	"testing"
	"time"
)

func TestLostUpdate(t *testing.T) {
	var c Counter
	var done sync.WaitGroup
	for i := 0; i < 3; i++ {
		done.Add(1)
		go func() { defer done.Done(); c.Increment() }()
	}
	done.Wait()
	time.Sleep(time.Minute)
	fmt.Println("all are done")
	t.Log("this is no failure")
	if c.Get() != 3 {
		t.Fatalf("counted %d with luck %d", c.Get(), rand.Int())
	}
}

func TestBusyClient(t *testing.T) {
	for began := time.Now(); time.Since(began) < time.Second; {
		var wire bytes.Buffer
		var n int
		if gob.NewEncoder(&wire).Encode(1) != nil || gob.NewDecoder(&wire).Decode(&n) != nil {
			t.Fatal("gob fails")
		}
	}
	if err := ioutil.WriteFile("output.log", nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestSkip(t *testing.T) { t.Skip() }

func TestEndHang(t *testing.T) { new(Counter).Stick() }

func TestEndPanic(t *testing.T) {
	go new(struct{ *Counter }).Get()
	time.Sleep(time.Second)
}

func TestEndExit(t *testing.T) { log.New(log.Writer(), "", 0).Fatal("apply error") }

func TestSocket(t *testing.T) {
	if _, err := net.Listen("tcp", "127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
}

func TestChild(t *testing.T) {
	if err := exec.Command("go", "version").Run(); err != nil {
		t.Fatal(err)
	}
}

type tester struct{ t *testing.T }

func (s *tester) Fatalf(format string, args ...interface{}) {
	fmt.Print("Fatal: ")
	fmt.Printf(format+"\n", args...)
	s.t.FailNow()
}

func TestEndWrapped(t *testing.T) { (&tester{t}).Fatalf("no leader in term %d", 3) }
