package lock

import (
	"time"

	"6.5840/bug"
	"6.5840/kvsrv1/rpc"
	"6.5840/kvtest1"
)

type Lock struct {
	ck       kvtest.IKVClerk
	name, me string
}

func MakeLock(ck kvtest.IKVClerk, name string) *Lock {
	if bug.Is("one-lock-for-all") {
		name = "lock"
	}
	return &Lock{ck, name, kvtest.RandValue(8)}
}

func (lk *Lock) Acquire() {
	for {
		holder, version, _ := lk.ck.Get(lk.name)
		switch {
		case holder == lk.me && !bug.Is("doubt-means-lost"):
			return
		case holder != "":
			time.Sleep(50 * time.Millisecond)
		default:
			if err := lk.ck.Put(lk.name, lk.me, version); err == rpc.OK || err == rpc.ErrMaybe && bug.Is("doubt-means-won") {
				return
			}
		}
	}
}

func (lk *Lock) Release() {
	_, version, _ := lk.ck.Get(lk.name)
	if lk.ck.Put(lk.name, "", version) == rpc.ErrMaybe && bug.Is("releases-again") {
		lk.Release()
	}
}
