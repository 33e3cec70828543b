package raftlab_test

import (
	"fmt"
	"strings"

	"github.com/raftlab/raftlab"
)

func ExampleSources() {
	text, err := raftlab.Sources.ReadFile("go.mod")
	first, _, _ := strings.Cut(string(text), "\n")
	fmt.Println(first, err)
	// Output: module github.com/raftlab/raftlab <nil>
}
