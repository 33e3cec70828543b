package codec_test

import (
	"fmt"

	"github.com/raftlab/raftlab/kvraft/codec"
)

func Example() {
	format := codec.Format{Name: "greeting", Version: 1}
	w := format.NewWriter()
	w.Text("hello")
	data := w.Seal()

	r, _ := format.Open(data)
	fmt.Println(r.Text(), r.Close())
	_, err := format.Open(data[:len(data)-1])
	fmt.Println(err)
	// Output:
	// hello <nil>
	// the greeting is damaged: its checksum does not match
}
