// Package choice is where a run's chances come from.
//
// Each purpose draws from a stream of its own, so that one more draw for one
// purpose changes no other. All streams come from one [Source], which can record
// their draws and replay them.
package choice

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"
)

// Purpose names a stream.
type Purpose uint64

// The purposes that a run has one of.
const (
	Cluster  Purpose = iota // when servers start, and the order of a clerk's servers
	Schedule                // what a scenario or a random test decides as a whole
	Plan                    // the steps of a search
)

// Move is the purpose of a schedule's move with this number.
func Move(number int) Purpose { return 1000 + Purpose(number) }

// Link is the purpose of the fates of packets on one link.
func Link(from, to string) Purpose { return named(from + "\x00" + to) }

// Step is the purpose of a search's step with these words.
func Step(words string) Purpose { return named(words) }

func named(name string) Purpose {
	sum := fnv.New64a()
	sum.Write([]byte(name))
	return Purpose(sum.Sum64())
}

// Tape is draws, in order, by purpose.
type Tape map[Purpose][]uint64

// Source hands out the streams of one run.
type Source struct {
	Seed uint64
	// Replay holds draws that come before the seed's. With the start of another
	// run's draws, a run begins as that one did and then goes its own way.
	Replay Tape
	// Drawn, unless it is nil, receives every draw.
	Drawn Tape
}

// Dice returns the stream for a purpose. Ask for each only once.
func (s *Source) Dice(purpose Purpose) *rand.Rand {
	return rand.New(&stream{s.Drawn, purpose, s.Replay[purpose], rand.NewPCG(s.Seed, uint64(purpose))})
}

type stream struct {
	drawn   Tape
	purpose Purpose
	replay  []uint64
	seeded  *rand.PCG
}

func (s *stream) Uint64() uint64 {
	draw := s.seeded.Uint64()
	if len(s.replay) > 0 {
		draw, s.replay = s.replay[0], s.replay[1:]
	}
	if s.drawn != nil {
		s.drawn[s.purpose] = append(s.drawn[s.purpose], draw)
	}
	return draw
}

// Pick draws one of the choices.
func Pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

// Shuffled returns a copy of list in a drawn order.
func Shuffled[T any](dice *rand.Rand, list []T) []T {
	list = slices.Clone(list)
	dice.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// UpTo draws a time below limit.
func UpTo(dice *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(dice.Int64N(int64(limit)))
}

// OneIn is true one time in n.
func OneIn(dice *rand.Rand, n int) bool { return dice.IntN(n) == 0 }
