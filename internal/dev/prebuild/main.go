// Command prebuild writes the playground's engine to a file, for "make dist" to
// ship in place of the reference's source. Its tests see that none of that is shipped.
package main

import (
	"context"
	"log"
	"os"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/view/engine"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: prebuild FILE")
	}
	built, err := engine.Build(context.Background())
	if err == nil {
		err = fileio.WriteBytes(os.Args[1], built)
	}
	if err != nil {
		log.Fatal(err)
	}
}
