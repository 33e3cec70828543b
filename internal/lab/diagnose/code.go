package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// code is the student's statements, with how often each ran.
type code struct {
	sites []overlay.Site
	// function has, for each site, the first site of its function.
	function  []int
	stretches []int // by site: in how many it ran
	byFile    map[string][]int
	// callers has the statements that call each function, and onlyPrints the functions that none but prints call.
	callers    map[int][]int
	onlyPrints map[int]bool
}

func newCode(sites []overlay.Site, r *replay) *code {
	c := &code{sites: sites, function: make([]int, len(sites)), byFile: map[string][]int{}}
	for i, site := range sites {
		if c.function[i] = i; i > 0 && sites[i-1].Function == site.Function && sites[i-1].File == site.File {
			c.function[i] = c.function[i-1]
		}
		c.byFile[site.File] = append(c.byFile[site.File], i)
	}
	c.stretches, _ = c.count(r.steps)
	c.findCallers()
	return c
}

func (c *code) findCallers() {
	named := map[string][]int{}
	for site, f := range c.function {
		if site == f {
			symbol := strings.NewReplacer("(*", "", ")", "").Replace(c.sites[f].Function)
			named[symbol] = append(named[symbol], f)
			if _, method, found := strings.Cut(symbol, "."); found { // it may be called through an interface
				named["interface."+method] = append(named["interface."+method], f)
			}
		}
	}
	c.callers, c.onlyPrints = map[int][]int{}, map[int]bool{}
	for site, at := range c.sites {
		for _, symbol := range at.Uses {
			for _, f := range named[symbol] {
				c.callers[f] = append(c.callers[f], site)
			}
		}
	}
	for range 3 { // a print may pass through a few helpers
		for f, callers := range c.callers {
			c.onlyPrints[f] = !slices.ContainsFunc(callers, func(site int) bool { return !c.sites[site].Prints && !c.onlyPrints[c.function[site]] })
		}
	}
}

// consulted returns the functions that have decided something in some steps for a branch
// that called them. Those come first that are seldom asked otherwise.
func (c *code) consulted(steps []*step) suspects {
	here, _ := c.count(steps)
	var isAsked func(f, depth int) bool
	isAsked = func(f, depth int) bool {
		return depth < 3 && slices.ContainsFunc(c.callers[f], func(caller int) bool {
			at := c.sites[caller]
			return here[caller] > 0 && (at.Decides || at.Returns && isAsked(c.function[caller], depth+1))
		})
	}
	found := keep(c.rank(steps), func(site int) bool { return c.sites[site].Decides && isAsked(c.function[site], 0) })
	rarity := func(site int) float64 {
		return float64(here[c.function[site]]) / float64(max(1, c.stretches[c.function[site]]))
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(rarity(b), rarity(a)) })
	return found
}

// count returns in how many stretches each site ran, and how many stretches there are.
func (c *code) count(steps []*step) (bySite []int, all int) {
	type visit struct{ stretch, site int }
	bySite = make([]int, len(c.sites))
	seen := map[visit]bool{}
	for _, s := range steps {
		for _, site := range append(s.Ran[:len(s.Ran):len(s.Ran)], 0) {
			if !seen[visit{s.stretch, site}] {
				seen[visit{s.stretch, site}] = true
				bySite[site]++
			}
		}
	}
	all, bySite[0] = bySite[0], 0
	return bySite, all
}

// suspects is sites, the likeliest first, and each in a function of its own.
type suspects []int

// rank orders the functions that ran in some steps. A statement is suspect if it ran in many of
// those steps and in few others, by the square of Ochiai's formula, and a function by the sum of its statements.
// If the matter is about some fields, the statements that use those are asked first.
// A function that was called and has no statement at all comes before any.
func (c *code) rank(steps []*step, about ...string) (ranked suspects) {
	type suspicion struct {
		concerned, all float64
		site           int
		ofSite         [3]float64
	}
	here, stretches := c.count(steps)
	functions := map[int]*suspicion{}
	for site, times := range here {
		at := c.sites[site]
		if times == 0 || at.Prints || c.onlyPrints[c.function[site]] {
			continue
		}
		f := cmp.Or(functions[c.function[site]], new(suspicion))
		functions[c.function[site]] = f
		ochiai := float64(times*times) / float64(stretches*c.stretches[site])
		concerned := float64(boolToInt(uses(at, about...)))
		f.concerned, f.all = f.concerned+concerned*ochiai, f.all+ochiai
		// The line to show is a branch, if there is one, and of equals the last.
		if score := [3]float64{concerned, float64(boolToInt(at.Decides)), ochiai}; slices.Compare(score[:], f.ofSite[:]) >= 0 {
			f.site, f.ofSite = site, score
		}
	}
	for _, f := range slices.SortedFunc(maps.Values(functions), func(a, b *suspicion) int {
		return cmp.Or(boolToInt(c.sites[b.site].IsEmpty)-boolToInt(c.sites[a.site].IsEmpty), cmp.Compare(b.concerned, a.concerned), cmp.Compare(b.all, a.all), c.byPlace(a.site, b.site))
	}) {
		ranked = append(ranked, f.site)
	}
	return ranked
}

// byPlace settles a tie, in a way that does not depend on what the files are called.
func (c *code) byPlace(a, b int) int {
	return cmp.Or(c.sites[a].Line-c.sites[b].Line, len(c.byFile[c.sites[a].File])-len(c.byFile[c.sites[b].File]))
}

func uses(site overlay.Site, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && slices.Contains(site.Uses, name) })
}

// ofAPI gives each way in which a site may name fields or methods of a type of the course's.
func ofAPI(owner string, names ...string) (symbols []string) {
	for _, name := range names {
		symbols = append(symbols, owner+"."+name, "."+name)
	}
	return symbols
}

// stack returns the calls that are open, the innermost first.
func (c *code) stack(frames []probe.Frame) (calls suspects) {
	for _, frame := range frames {
		calls = append(calls, c.siteAt(frame))
	}
	return calls
}

// siteAt returns the statement on a line, or else the nearest before it.
func (c *code) siteAt(frame probe.Frame) (found int) {
	for _, site := range c.byFile[frame.File] {
		if line := c.sites[site].Line; line <= frame.Line && line > c.sites[found].Line {
			found = site
		}
	}
	return found
}

// where returns the statements for which wanted is true, whether they ran or not.
func (c *code) where(wanted func(overlay.Site) bool) (found suspects) {
	for site, at := range c.sites {
		if site > 0 && !at.Prints && wanted(at) {
			found = append(found, site)
		}
	}
	slices.SortStableFunc(found, c.byPlace)
	return found
}

// method returns the statements of a method that the course's API names.
func (c *code) method(name string) suspects {
	found := c.where(func(at overlay.Site) bool { return isMethod(at, name) })
	slices.Reverse(found) // it ends with what it returns
	return found
}

// endsInReturn reports whether a site's function gives a result.
func (c *code) endsInReturn(site int) bool {
	for site+1 < len(c.sites) && c.function[site+1] == c.function[site] {
		site++
	}
	return c.sites[site].Returns
}

func isMethod(at overlay.Site, name string) bool { return strings.HasSuffix(at.Function, "."+name) }

const maxPlaces = 3

// isShared is true of a helper that has more callers than a finding has places. It runs for every failure, and would seldom fail for just one of them.
func (c *code) isShared(site int) bool {
	callers := map[int]bool{}
	for _, caller := range c.callers[c.function[site]] {
		callers[c.function[caller]] = true
	}
	return len(callers) > maxPlaces
}

// places takes a new function from each list in turn, until it has enough. Only the first may be a shared helper, unless there is no other.
func (c *code) places(lists ...suspects) []record.Place {
	places, taken := []record.Place{}, map[int]bool{0: true}
	for found := true; found; {
		found = false
		for _, list := range lists {
			i := slices.IndexFunc(list, func(site int) bool { return !taken[c.function[site]] && (len(places) == 0 || !c.isShared(site)) })
			if i < 0 {
				i = slices.IndexFunc(list, func(site int) bool { return !taken[c.function[site]] })
			}
			if i < 0 || len(places) == maxPlaces {
				continue
			}
			at := c.sites[list[i]]
			found, taken[c.function[list[i]]] = true, true
			places = append(places, record.Place{File: at.File, Line: at.Line, Function: at.Function, Source: shorten(at.Source, 100)})
		}
	}
	return places
}
