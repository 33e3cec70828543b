package diagnose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/internal/lab/probe"
)

// topic is words that the lines which deal with one matter are likely to have.
type topic struct{ *regexp.Regexp }

func newTopic(words string) topic { return topic{regexp.MustCompile("(?i)" + words)} }

var (
	aboutTerms     = newTopic(`term`)
	aboutVotes     = newTopic(`vote|grant|uptodate`)
	aboutLastEntry = newTopic(`last.*(term|index|idx)|uptodate|up_to_date|newer`)
	aboutCounting  = newTopic(`/ ?2|>> ?1|majority|quorum|half|count|len\(\w+\.peers`)
	aboutLeading   = newTopic(`leader|role|state|term`)
	aboutEntries   = newTopic(`entries|append\(|truncat|conflict|prev|logs?\b`)
	aboutPrevious  = newTopic(`prev|conflict|match`)
	aboutCommits   = newTopic(`commit`)
	aboutOwnTerm   = newTopic(`commit|term`)
	aboutMatch     = newTopic(`match|next|success|\.term`)
	aboutSnapshots = newTopic(`snap|include|compact|offset|base|trim`)
	aboutSaving    = newTopic(`persist|save|unsaved`)
	aboutApplying  = newTopic(`appl`)
	aboutTimers    = newTopic(`time|elect|reset|heart|tick|sleep|deadline`)
	aboutRetries   = newTopic(`seq|dup|last|req\w*id|op\w*id|c\w*d\w*id|session|saved|highest|client|clerk|version|watermark`)
	aboutSending   = newTopic(`next|entries|heart|sleep|interval|send|replic`)
	aboutWaiting   = newTopic(`select|<-|sleep`)
	aboutAnything  = newTopic(`.`)

	isStart = regexp.MustCompile(`\.Start$`)
	// isIncidental matches the functions that run everywhere and decide nothing.
	isIncidental = regexp.MustCompile(`(?i)print|debug|logf|trace|\.string$|\.r?(un)?lock$|killed|^(min|max)(int)?$|assert|invariant|logger`)
	isPrint      = regexp.MustCompile(`(?i)^[\w.]*(print|debug|logf|infof?|warnf?|trace)\w*\(`)
)

// function is one of the student's.
type function struct {
	name, file string
	sites      []int
	decides    bool
	incidental bool
	// ran counts the steps that passed through it, in all and by activity.
	ran        int
	byActivity map[string]int
}

// code is the student's statements, with how often each ran.
type code struct {
	sites     []overlay.Site
	functions []*function // by site
	ran       []int
	prints    []bool
	byFile    map[string][]int
}

func newCode(sites []overlay.Site, r *replay) *code {
	c := &code{sites: sites, functions: make([]*function, len(sites)), ran: make([]int, len(sites)), byFile: map[string][]int{}}
	var f *function
	for i, site := range sites {
		if f == nil || f.name != site.Function || f.file != site.File {
			f = &function{name: site.Function, file: site.File, incidental: isIncidental.MatchString(site.Function), byActivity: map[string]int{}}
		}
		c.prints = append(c.prints, isPrint.MatchString(site.Source))
		f.sites, f.decides = append(f.sites, i), f.decides || site.Decides
		f.incidental = f.incidental || len(f.sites) == 1 && strings.Contains(site.Source, ".Call(") && isWrapper(sites[i:])
		c.functions[i], c.byFile[site.File] = f, append(c.byFile[site.File], i)
	}
	for _, m := range r.moments {
		if m.step != nil {
			c.count(m.step)
		}
	}
	return c
}

// isWrapper reports whether the function that begins with the first site has one more at most.
func isWrapper(sites []overlay.Site) bool {
	return len(sites) < 3 || sites[2].Function != sites[0].Function
}

func (c *code) count(s *step) {
	var seen []*function
	activity := s.cause.activity()
	for _, site := range s.Ran {
		c.ran[site]++
		if f := c.functions[site]; !slices.Contains(seen, f) {
			seen = append(seen, f)
			f.ran++
			f.byActivity[activity]++
		}
	}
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

// lastLine returns the last statement of a function that is no print, to stand for it.
func (c *code) lastLine(f *function) int {
	for _, site := range slices.Backward(f.sites) {
		if !c.prints[site] {
			return site
		}
	}
	return 0
}

// isTrivial is true of a function that only passes on what it is given.
func (f *function) isTrivial() bool { return !f.decides && len(f.sites) <= 3 }

// inService is true of the code above Raft, by the folders that every layout has.
func (f *function) inService() bool {
	return strings.Contains(f.file, "kv") || strings.Contains(f.file, "rsm")
}
