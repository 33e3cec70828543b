package diagnose

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/lab/record"
)

var (
	takesLock     = regexp.MustCompile(`^([\w.\[\]]+)\.R?Lock\(\)`)
	releasesLock  = regexp.MustCompile(`^([\w.\[\]]+)\.R?Unlock\(\)`)
	mayBlock      = regexp.MustCompile(`<-|select|Sleep\(|Call\(|Lock\(|^for`)
	unbuffered    = regexp.MustCompile(`make\(chan [^,]*\)`)
	isConstructor = regexp.MustCompile(`^(Make|New|Start)`)
)

// stuckFor is how long a goroutine has stood at a lock before it counts as stuck.
const stuckFor = 2 * time.Second

// heldLock finds a lock that goroutines wait for, and the one that took it last.
// In a deadlock the lab's own call waits, so none of the student's need be seen to.
func (j *judge) heldLock(p *process, isDeadlock bool) *wrongStep {
	lock := ""
	for _, s := range p.steps {
		if j.goroutines[s.Goroutine].last == s && j.end-s.At > stuckFor {
			lock = cmp.Or(lock, j.lockTakenAt(s.Last))
		}
	}
	if lock == "" && (!isDeadlock || !j.isSilent(p)) {
		return nil
	}
	taken, site := j.lastTaker(p, lock)
	if taken == nil || j.end-taken.At < stuckFor {
		return nil
	}
	// A holder that waits for a second lock is not the one that began it.
	if second := j.lockTakenAt(lastStepAfter(taken).Last); second != "" && second != lock {
		if other, otherSite := j.lastTaker(p, second); other != nil && j.lockTakenAt(lastStepAfter(other).Last) != lock {
			taken, site = other, otherSite
		}
	}
	stands := lastStepAfter(taken)
	at, now := j.code.sites[site], j.code.sites[stands.Last]
	if j.code.functions[site].incidental { // a wrapper, whose one line stands for all who call it
		return &wrongStep{
			rule: "lock held", at: taken, guess: true, summary: fmt.Sprintf("goroutines of %s wait for a lock, and this code ran as it was last taken", p.name),
			blame: func(s *suspects) {
				s.ranAnywhere(taken.before(), 0.6, newTopic(`lock|<-`))
				j.blameUnbalanced(s, taken.before())
			},
		}
	}
	if j.hasLetGo(taken, site, stands.Last) {
		// The lab's own calls of GetState are not probed, so they are all that is left.
		return &wrongStep{
			rule: "lock held", at: taken, guess: true, blame: func(s *suspects) {
				s.matching(1, func(at overlay.Site) bool { return strings.HasSuffix(at.Function, ".GetState") })
				s.add(site, 0.5)
			},
			summary: fmt.Sprintf("goroutines of %s wait for a lock, and the last that was seen to take it has let it go", p.name),
		}
	}
	return &wrongStep{
		rule: "lock held", at: taken, after: p.now(),
		summary: fmt.Sprintf("a goroutine of %s took the lock on line %d, in %s, and never let it go", p.name, at.Line, at.Function),
		notes:   []string{fmt.Sprintf("The last line that it ran, at %s, is line %d, in %s: %s", record.Clock(stands.At), now.Line, now.Function, shorten(now.Source, 80))},
		blame: func(s *suspects) {
			s.add(stands.Last, 1)
			s.add(site, 0.95)
			s.ranAnywhere(stands.before(), 0.6, newTopic(`lock|<-`))
			if strings.Contains(now.Source, "<-") { // then what it waits for matters too
				s.matching(0.7, func(other overlay.Site) bool {
					return path.Dir(other.File) == path.Dir(now.File) && unbuffered.MatchString(other.Source) && !isConstructor.MatchString(other.Function)
				})
			}
		},
	}
}

// lastStepAfter returns the last step in which the goroutine of s ran a line.
func lastStepAfter(s *step) *step {
	for _, later := range slices.Backward(s.process.steps) {
		if later.Goroutine == s.Goroutine && later.Last != 0 {
			return later
		}
	}
	return s
}

// hasLetGo reports whether the goroutine that took a lock at a site, and now stands at another, has released it.
func (j *judge) hasLetGo(taken *step, site, stands int) bool {
	now, deferred := j.code.sites[stands], false
	for _, s := range taken.process.stepsBetween(taken.order, len(j.moments)) {
		ran := s.Ran
		if s == taken {
			ran = ran[slices.Index(ran, site):]
		}
		for _, later := range ran {
			source, isDeferred := strings.CutPrefix(j.code.sites[later].Source, "defer ")
			if s.Goroutine != taken.Goroutine || !releasesLock.MatchString(source) {
				continue
			}
			// A step lists each site once, so in a loop the release may be of an earlier turn.
			if !isDeferred && (stands < site || stands >= later) {
				return true
			}
			deferred = deferred || isDeferred
		}
	}
	return strings.Contains(now.Source, ".Wait()") || deferred && !mayBlock.MatchString(now.Source)
}

// isSilent is true of a server of which no goroutine has run for a while.
func (j *judge) isSilent(p *process) bool { return j.end-p.steps[len(p.steps)-1].At > 2*stuckFor }

// lastTaker returns the last step in which a goroutine got past taking a lock of this name, or of any.
func (j *judge) lastTaker(p *process, lock string) (*step, int) {
	for _, s := range slices.Backward(p.steps) {
		released := false
		for _, site := range slices.Backward(s.Ran) {
			source := j.code.sites[site].Source
			released = released || releasesLock.MatchString(source)
			name := j.lockTakenAt(site)
			gotPast := site != s.Last || j.goroutines[s.Goroutine].last != s
			if name != "" && gotPast && (lock == "" || name == lock) {
				if released && lock == "" {
					return nil, 0
				}
				return s, site
			}
		}
	}
	return nil, 0
}

// lockTakenAt names the lock that a statement takes, by its package and its field, or is "".
func (j *judge) lockTakenAt(site int) string {
	at := j.code.sites[site]
	if match := takesLock.FindStringSubmatch(at.Source); match != nil {
		return path.Join(path.Dir(at.File), lastName(match[1]))
	}
	return ""
}

var (
	callsLock   = regexp.MustCompile(`(?i)\.r?lock\(`)
	callsUnlock = regexp.MustCompile(`(?i)\.r?unlock\(`)
)

// blameUnbalanced adds the functions of these steps that take locks at more places than they release them.
func (j *judge) blameUnbalanced(s *suspects, steps []*step) {
	for _, at := range steps {
		for _, site := range at.Ran {
			if !callsLock.MatchString(j.code.sites[site].Source) {
				continue
			}
			excess := 0
			for _, other := range j.code.functions[site].sites {
				source := j.code.sites[other].Source
				excess += boolToInt(callsLock.MatchString(source)) - boolToInt(callsUnlock.MatchString(source))
			}
			if excess > 0 {
				s.add(site, 1)
			}
		}
	}
}
