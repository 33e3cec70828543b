package stepper

import (
	"fmt"

	"github.com/raftlab/raftlab/internal/view/timeline"
)

// shards gives the strip of a sharded store: "0:g1 1:→g2".
func (p painter) shards() []string {
	strip := p.Shards.At(p.at)
	if len(strip.Cells) == 0 {
		return nil
	}
	label := "assigned: "
	if strip.Seen {
		label = "served by: "
	}
	var cells []string
	for shard, cell := range strip.Cells {
		text := fmt.Sprintf("%d:%s", shard, cell.Text)
		if cell.State == timeline.Contested {
			text = bad.Render(text)
		}
		cells = append(cells, text)
	}
	return flow(bold.Render(label), cells, p.width)
}
