package plan

import (
	"embed"
	"fmt"
	"io/fs"
	"sync"

	"github.com/raftlab/raftlab/lab/script"
)

// files are the corpus, with a folder for each stage. Each script leads to a state in
// which much can go wrong, and which drawn steps seldom reach.
//
//go:embed corpus
var files embed.FS

// corpus reads the scripts of some stages when they are first needed. A worker is mostly given its script, and needs none.
func corpus(stages ...string) func() []Plan {
	return sync.OnceValue(func() (plans []Plan) {
		for _, stage := range stages {
			names, _ := fs.Glob(files, "corpus/"+stage+"/*.trace") // the pattern is ours
			for _, name := range names {
				text, _ := files.ReadFile(name)
				parsed, err := script.Parse(string(text))
				if err != nil {
					panic(fmt.Sprint(err.In(name)))
				}
				plans = append(plans, Of(parsed))
			}
		}
		return plans
	})
}

// Corpus returns the scripts from which the space's searches start.
func (s *Space) Corpus() []Plan {
	if s.corpus == nil {
		return nil
	}
	return s.corpus()
}
