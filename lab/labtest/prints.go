package labtest

import (
	"fmt"
	"strings"
	"sync"

	"github.com/raftlab/raftlab/lab/scenario"
)

// keptPrints is what runs that passed have printed, under -print.
type keptPrints struct {
	mu   sync.Mutex
	text strings.Builder
}

func (p *keptPrints) keep(s scenario.Scenario, seed uint64, printed string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if printed != "" {
		fmt.Fprintf(&p.text, "%sPASS %s (seed %d)\n", printed, s.Name, seed)
	}
}

func (p *keptPrints) show(passed bool) { show(p.text.String(), passed) }
