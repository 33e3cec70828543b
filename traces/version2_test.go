package traces_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/traces"
)

const three = "version 2\ncluster 3\n"

func fault(script string) string {
	if _, err := traces.Play("test", []byte(script)); err != nil {
		return err.Error()
	}
	return ""
}

func TestWhatVersion2CannotReadIsExplained(t *testing.T) {
	for script, want := range map[string]string{
		"version 2\ncluster 5 spares 3":        "at most 7 servers, spares included",
		three + "with lease 400ms":             "the lease must be from 1ms to 399ms",
		three + "clock n1 NaN":                 "the rate must be from 0.01 to 10",
		three + "members n1 learners n1":       "n1 is named twice",
		three + "log n1 2 1":                   "terms never fall along one",
		three + "log n1 1\nlog n1 1":           "n1 has a log already",
		three + "log n1 3\nterm 2":             "n1 has an entry of term 3",
		three + "log n1 1 3\nlog n2 2 3":       "the entries of term 3 follow different logs at n1 and n2",
		three + "log n1 1\nlog n2 2\nlog n3 3": "the leader of term 3 had 0 entries when it stood, and 2 of the 3 servers had a more up-to-date log",
		three + "log n1 1\nlog n2 1\nlog n3 2": `a line "term N" starts the servers in a later one`,

		three + "client a\na add x 1 for k\na add x 2 for k": "a business key names one command",
	} {
		assert.Contains(t, fault(script), want, script)
	}
	assert.Empty(t, fault(three+"log n1 1\nlog n2 1\nlog n3 2\nterm 3"))
}

func TestTheWordSuggestedForATypoIsValidInThatPlace(t *testing.T) {
	words := strings.Fields(
		"crash restart cut mend heal lose hold release members transfer wipe pause version cluster with flaw log term repeat elect retry expire client register alice n1 n2 n3 all lease has down spares learners")
	suggestion := regexp.MustCompile(`did you mean "(.*)"\?`)
	misplaced := regexp.MustCompile(`belongs at|begins with|one cluster|repeated|twice|already|needs the line|unknown|did not expect`)
	tried := 0
	for _, place := range []string{
		"", "cluster 3\n", "cluster 3\nwith ", "cluster 3\nexpect n1 ", opening, opening + "repeat 2 ", opening + "partition n1 | ",
		three, three + "log n1 1\nlog ", openingOfVersion2, openingOfVersion2 + "members n1 ", openingOfVersion2 + "members n1 learners ",
	} {
		for _, word := range words {
			if match := suggestion.FindStringSubmatch(fault(place + word + "x")); match != nil {
				tried++
				assert.NotRegexp(t, misplaced, fault(place+match[1]), "%q is suggested after %q", match[1], place)
			}
		}
	}
	require.Greater(t, tried, 400)
}

func TestAStepOfVersion2ThatCannotHappenSaysWhy(t *testing.T) {
	for script, want := range map[string]string{
		three + "tear n1":    "n1 has saved nothing",
		three + "members n1": "no server leads",
		openingOfVersion2 + "members n1 n2 learners n3\nelect n3":            "n3 is not a voter",
		openingOfVersion2 + "members n1 n2\ncrash n1\nelect n2":              "n2 needs 2 votes of 2 and cannot get them: n1 is down",
		openingOfVersion2 + "tear n1\nrestart n1\ncrash n3\nelect n2":        "n1 is down, n3 is down",
		openingOfVersion2 + "lose every timeout-now\ntransfer n2\npropose x": "n1 is handing over",
	} {
		assert.Contains(t, failure(play(t, script)), want, script)
	}
}

func TestAClockKeepsItsRateThroughARestart(t *testing.T) {
	assert.Empty(t, failure(play(t, "version 2\ncluster 1\nwith timers\nclock n1 0.1\nrestart n1\nwait 3s\nexpect n1 term 0\nwait 6s\nexpect n1 term 1")))
}

func TestAReceiptKeepsARefusalToo(t *testing.T) {
	const order = "alice withdraw x 5 for k\nexpect alice got INSUFFICIENT_FUNDS\n"
	assert.Empty(t, failure(play(t, three+"with business-keys\nelect n1\nclient alice\n"+order+"alice add x 9\n"+order+"expect all x = 9")))
}
