package diagnose

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// suspects ranks functions, each by its likeliest line.
type suspects struct {
	*code
	scores map[*function]suspect
	// only, if set, keeps to some functions.
	only func(*function) bool
}

type suspect struct {
	site         int
	best, others float64
	order        int
	pinned       int // the line to show, if that is not the likeliest
}

func (c *code) suspects() *suspects { return &suspects{code: c, scores: map[*function]suspect{}} }

func (s *suspects) add(site int, weight float64) {
	f := s.functions[site]
	if site == 0 || weight <= 0 || s.only != nil && !s.only(f) {
		return
	}
	if f.incidental {
		weight /= 10
	}
	old, known := s.scores[f]
	if !known {
		old.order = len(s.scores)
	}
	if weight > old.best {
		old.site, old.best, weight = site, weight, old.best
	}
	old.others = max(old.others, weight)
	s.scores[f] = old
}

// stack adds the calls that were open at a step, the innermost most.
func (s *suspects) stack(at *step, weight float64) { s.frames(at.Stack, weight) }

// write is stack, and shows each function by its line in that stack.
func (s *suspects) write(at *step, weight float64) {
	s.stack(at, weight)
	for _, frame := range at.Stack {
		site := s.siteAt(frame)
		if known, ok := s.scores[s.functions[site]]; ok && known.pinned == 0 {
			known.pinned = site
			s.scores[s.functions[site]] = known
		}
	}
}

func (s *suspects) frames(frames []probe.Frame, weight float64) {
	for _, frame := range frames {
		if site := s.siteAt(frame); s.functions[site].isTrivial() {
			s.add(site, 0.55*weight)
		} else {
			s.add(site, weight)
			weight *= 0.65
		}
	}
}

// ran adds the functions that ran in these steps. One counts for more if its
// lines are about the topic, and if it seldom runs for any other activity.
func (s *suspects) ran(steps []*step, weight float64, about topic) {
	if len(steps) == 0 {
		return
	}
	activity := steps[len(steps)-1].cause.activity()
	s.weigh(steps, about, func(f *function) float64 { return weight * (0.4 + 0.6*float64(f.byActivity[activity])/float64(f.ran)) })
}

// ranAnywhere is ran for work that no message causes.
func (s *suspects) ranAnywhere(steps []*step, weight float64, about topic) {
	s.weigh(steps, about, func(*function) float64 { return weight })
}

// exclusive is ranAnywhere for the functions that seldom run but in these steps.
func (s *suspects) exclusive(steps []*step, weight float64, about topic) {
	here := map[*function]map[*step]bool{}
	for _, at := range steps {
		for _, site := range at.Ran {
			f := s.functions[site]
			if here[f] == nil {
				here[f] = map[*step]bool{}
			}
			here[f][at] = true
		}
	}
	s.weigh(steps, about, func(f *function) float64 { return weight * min(1, 4*float64(len(here[f]))/float64(f.ran)) })
}

func (s *suspects) weigh(steps []*step, about topic, weight func(*function) float64) {
	type hits struct {
		site   int
		points float64
		top    float64
	}
	var order []*function
	var telling []string
	found, seen := map[*function]*hits{}, map[int]bool{}
	for _, step := range steps {
		for _, site := range step.Ran {
			f, source := s.functions[site], s.sites[site].Source
			if seen[site] || s.prints[site] {
				continue
			}
			if seen[site] = true; found[f] == nil {
				found[f], order = &hits{points: float64(boolToInt(about.MatchString(f.name)))}, append(order, f)
			}
			points := s.relevance(site, about)
			if points > 0 && s.sites[site].Decides {
				telling = append(telling, source)
			}
			h := found[f]
			if h.points += points; points >= h.top {
				h.site, h.top = site, points
			}
		}
	}
	for _, f := range order {
		// A function that a telling branch calls is part of that branch.
		call := lastName(f.name) + "("
		consulted := slices.ContainsFunc(telling, func(source string) bool { return strings.Contains(source, call) }) && s.isSpecific(f)
		found[f].points += float64(boolToInt(consulted))
		share := 0.2 + 0.8*found[f].points/(found[f].points+1.5)
		if !f.decides && !consulted {
			share *= 0.7
		}
		s.add(found[f].site, weight(f)*share)
	}
}

// isSpecific is false of a helper that is used all over, such as one that gives the log's last index.
func (c *code) isSpecific(f *function) bool { return len(f.byActivity) <= 3 }

// relevance is how much a line is about a topic. A branch counts double.
func (c *code) relevance(site int, about topic) float64 {
	return float64(len(about.FindAllStringIndex(c.sites[site].Source, 2))) / 2 * float64(1+boolToInt(c.sites[site].Decides))
}

// lastRun adds the last branch that these steps came to, which for a refusal is what refuses.
func (s *suspects) lastRun(steps []*step, weight float64, about topic) {
	for _, step := range slices.Backward(steps) {
		for _, site := range slices.Backward(step.Ran) {
			if at := s.sites[site]; at.Decides && about.MatchString(at.Source) && (s.only == nil || s.only(s.functions[site])) {
				s.add(site, weight)
				return
			}
		}
	}
}

// rare adds the lines that ran in these steps and seldom elsewhere.
func (s *suspects) rare(steps []*step, weight float64) {
	here := map[int]int{}
	for _, step := range steps {
		for _, site := range step.Ran {
			here[site]++
		}
	}
	for _, site := range slices.Sorted(maps.Keys(here)) {
		if f := s.functions[site]; f.decides && !s.prints[site] {
			s.add(site, weight*math.Sqrt(float64(here[site])/float64(s.code.ran[site])))
		}
	}
}

// named adds the functions with such a name.
func (s *suspects) named(name *regexp.Regexp, weight float64) {
	for site, f := range s.functions {
		if name.MatchString(f.name) && !f.inService() && f.ran > 0 && site == s.lastLine(f) {
			s.add(site, weight)
		}
	}
}

// matching adds the lines for which wanted is true, whether they ran or not.
func (s *suspects) matching(weight float64, wanted func(overlay.Site) bool) {
	for site, at := range s.sites {
		if f := s.functions[site]; wanted(at) && !s.prints[site] {
			s.add(site, weight*(1-0.3*float64(boolToInt(f.isTrivial()))))
		}
	}
}

// assigning adds the lines that assign to a field.
func (s *suspects) assigning(field string, weight float64) {
	s.matching(weight, func(at overlay.Site) bool { return slices.Contains(at.Assigns, field) })
}

// calledAt adds the functions that a line calls, as the fault in a line may be theirs.
func (s *suspects) calledAt(line int, weight float64) {
	for site, f := range s.functions {
		if site == s.lastLine(f) && f.ran > 0 && strings.Contains(s.sites[line].Source, lastName(f.name)+"(") &&
			f != s.functions[line] && s.scores[f].pinned == 0 {
			s.add(site, weight)
		}
	}
}

// calledAbout is calledAt for each line of these steps that is about a topic.
func (s *suspects) calledAbout(steps []*step, weight float64, about topic) {
	for _, at := range steps {
		for _, site := range at.Ran {
			if about.MatchString(s.sites[site].Source) && !s.prints[site] {
				s.calledAt(site, weight)
			}
		}
	}
}

const maxPlaces = 3

func (s *suspects) places() []record.Place {
	score := func(x suspect) float64 { return x.best + 0.3*x.others }
	rank := func() []suspect {
		return slices.SortedFunc(maps.Values(s.scores), func(a, b suspect) int { return cmp.Or(cmp.Compare(score(b), score(a)), a.order-b.order) })
	}
	if ranked := rank(); len(ranked) > 0 {
		s.calledAt(ranked[0].site, 0.6*ranked[0].best)
	}
	ranked := rank()
	places := []record.Place{}
	for _, x := range ranked[:min(len(ranked), maxPlaces)] {
		if at := s.sites[cmp.Or(x.pinned, x.site)]; score(x) >= score(ranked[0])/6 {
			places = append(places, record.Place{File: at.File, Line: at.Line, Function: at.Function, Source: shorten(at.Source, 100)})
		}
	}
	return places
}
