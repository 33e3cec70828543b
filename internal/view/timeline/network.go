package timeline

import (
	"strings"

	"github.com/raftlab/raftlab/lab/record"
)

func (b *builder) partition(e *record.Event) Network {
	if len(e.Cuts) == 0 {
		return Network{}
	}
	network := Network{Text: brief(record.DescribeCuts(e.Cuts))}
	// A partition replaces all other cuts, so its own line tells the whole network.
	if e.Sides != nil {
		var sides []string
		for _, side := range e.Sides {
			sides = append(sides, strings.Join(side, " "))
		}
		network = Network{Text: brief(e.Text), Sides: brief(strings.Join(sides, " | "))}
	}
	cut := map[[2]int]bool{}
	for _, link := range e.Cuts {
		from, to := b.lane(link.From), b.lane(link.To)
		cut[[2]int{from, to}], cut[[2]int{to, from}] = true, true
		if from != None && to != None && from != to {
			network.Cuts = append(network.Cuts, [2]int{from, to})
		}
	}
	for lane := range b.Lanes {
		lead := 0 // of the servers in reach over those out of it
		for server := 0; server < len(b.Lanes) && b.isServer(server); server++ {
			switch {
			case b.isServer(lane) && b.Lanes[lane].Group != b.Lanes[server].Group:
			case cut[[2]int{lane, server}]:
				lead--
			default:
				lead++
			}
		}
		if lead <= 0 {
			network.Isolated = append(network.Isolated, lane)
		}
	}
	return network
}
