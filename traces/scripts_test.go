package traces_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

// opening is three lines, so what follows it is line 4.
const opening = "cluster 3\nelect n1\nregister alice\n"

func TestTheSampleOfEachVersionPlays(t *testing.T) {
	for _, name := range []string{"version-1", "version-2"} {
		script, err := os.ReadFile("testdata/" + name + ".trace")
		require.NoError(t, err)
		played := play(t, string(script))
		assert.Empty(t, failure(played), traces.Narrate(played))
	}
}

func TestAScriptPlaysTheSameHoweverItWasSaved(t *testing.T) {
	clean := scriptOf(t, "append-lost-response")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	keyword := regexp.MustCompile(`\b(cluster|elect|n1|register|alice|lose|next|reply|to|append|expect|got|nothing|all|retry|get|linearizable)\b`)

	want := strings.ToLower(traces.Narrate(play(t, clean)))
	for name, script := range map[string]string{
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":               "\uFEFF" + clean,
		"UTF-16":            utf16,
		"tabs":              strings.ReplaceAll(clean, " ", "\t"),
		"no-break spaces":   strings.ReplaceAll(clean, " ", "\u00A0"),
		"indents and tails": strings.ReplaceAll(clean, "\n", "  \n\t"),
		"no final newline":  strings.TrimSpace(clean),
		"capitals":          keyword.ReplaceAllStringFunc(clean, strings.ToUpper),
	} {
		assert.Equal(t, want, strings.ToLower(traces.Narrate(play(t, script))), name)
	}
}

func TestAScriptThatCannotBeReadNamesTheLineAndTheCause(t *testing.T) {
	for script, want := range map[string]string{
		opening + "elcet n2":                 `test:4: unknown verb or client "elcet"; did you mean "elect"?`,
		opening + "alcie get x":              `test:4: unknown verb or client "alcie"; did you mean "alice"?`,
		opening + "elect n22":                `test:4: unknown node "n22"; did you mean "n2"?`,
		opening + "alice apend x y":          `test:4: unknown operation "apend"; did you mean "append"?`,
		opening + "expect n1 comit 1":        `test:4: unknown property "comit"; did you mean "commit"?`,
		opening + "lose next repyl":          `test:4: unknown kind of message "repyl"; did you mean "reply"?`,
		"cluster 3\nflaw no-dedupe":          `test:2: unknown flaw "no-dedupe"; did you mean "no-dedup"?`,
		"cluster 3\nwith prevote":            `test:2: unknown option "prevote"; did you mean "pre-vote"?`,
		"cluster 3\nretry bob":               `test:2: unknown client "bob"`,
		opening + "elect":                    "test:4: the node is missing; the choices are n1, n2, n3",
		opening + "alice put x":              "test:4: the value is missing",
		opening + "alice put x two words":    `test:4: did not expect "words" here`,
		opening + `alice put x "open`:        "test:4: a quote is not closed",
		opening + "alice put x “curly”":      `quote text with a plain "`,
		opening + `alice put x "C:\dir"`:     "has a bad escape",
		opening + "alice put x caf\xe9":      "test:4: this is not UTF-8 text",
		opening + "alice add x 1,000":        `test:4: the amount must be a whole number in plain digits that fits 64 bits, not "1,000"`,
		opening + "wait 2":                   `written like 500ms or 2s, not "2"`,
		opening + "partition n1 n2":          "test:4: a partition needs two groups",
		opening + "partition n1 | n1":        "test:4: n1 is named twice",
		opening + "with timers":              `test:4: "with" belongs at the top`,
		opening + "client alice":             "test:4: there is a client called alice already",
		opening + "register bob window 5000": "test:4: the window must be from 1 to 1024, not 5000",
		opening + "repeat 2 register bob":    "test:4: a client is declared only once",
		"cluster 8":                          "test:1: the number of servers must be from 1 to 7, not 8",
		"elect n1":                           `test:1: a script begins with a line like "cluster 3"`,
		"# only prose":                       "test: there is no step",
		"version 4\ncluster 3":               "test:1: script version 4 is newer than this raftlab",
		opening + "repeat 1999 heal":         "test:4: a script may take at most 2000 steps",
		opening + "repeat 6 wait 1m":         "test:4: a script may wait for at most 5m0s in all",
		opening + "repeat 700 alice append k " + strings.Repeat("x", 100): "test:4: a script may write at most 64 KiB",
		opening + strings.Repeat("x", 201):                                "test:4: a word may be at most 200 bytes",
		opening + strings.Repeat("#", 1<<20):                              "test: a script may be at most 1 MiB",
		opening + strings.Repeat("heal ", 300):                            "test:4: a line may have at most 200 words",
	} {
		_, err := traces.Play("test", []byte(script))
		assert.ErrorContains(t, err, want)
	}
}

func TestAFalseExpectationGivesWantedAndGot(t *testing.T) {
	for line, want := range map[string]string{
		"n2 x=2":                        "x at n2: wanted 2, got 1",
		"all X = 1":                     `X at n1: wanted 1, got ""`,
		"alice got 1":                   "the answer to alice: wanted 1, got OK",
		`alice got "OK"`:                `the answer to alice: wanted "OK", got OK`,
		"n1 n2 is leader":               "the role at n2: wanted leader, got follower",
		"n1 term 2":                     "the term at n1: wanted 2, got 1",
		"n1 vote none":                  "the vote at n1: wanted none, got n1",
		"n1 log 1@1":                    "the log at n1: wanted 1@1, got 1@1 2@1",
		"n1 entry 3 x":                  "entry 3 at n1: wanted x, got none",
		"n1 session alice none":         "the session of alice at n1: wanted none, got (1, put x 1, OK)",
		"not linearizable":              "the history: wanted not linearizable, got linearizable",
		"broken election-safety":        "Election Safety: wanted broken, got unbroken",
		"effects 1":                     "effects on the outside world: wanted 1, got 0",
		"all session alice (1,put x 1)": "the session of alice at n1: wanted (1, put x 1), got (1, put x 1, OK)",
	} {
		played := play(t, opening+"alice put x 1\nexpect "+line)
		assert.Equal(t, "Expectation: line 5: "+want, failure(played))
		assert.Equal(t, record.Fail, traces.Verdict(played))
	}
}

func TestDamageThatIsNotExpectedFailsTheRun(t *testing.T) {
	for lesson, line := range map[string]string{
		"append-twice":         "expect not linearizable",
		"vote-lost-in-restart": "expect broken election-safety",
		"table-lost":           "expect broken replica-agreement",
	} {
		assert.Equal(t, record.Fail, traces.Verdict(play(t, strings.Replace(scriptOf(t, lesson), line, "", 1))), lesson)
	}
	played := play(t, scriptOf(t, "vote-lost-in-restart")+"expect invariants hold")
	assert.Contains(t, failure(played), "wanted none, got Election Safety, Log Matching, State Machine Safety")
}

func TestAStepThatCannotHappenEndsAndSaysWhy(t *testing.T) {
	for steps, want := range map[string]string{
		"crash n1\nfreeze n2\nelect n3":                       "n3 needs 2 votes of 3 and cannot get them: n1 is down, n2 is frozen",
		"partition n1 n2 | n3\nelect n3":                      "n1 is cut off, n2 is cut off",
		"crash n3\npropose x\ncrash n1\nrestart n3\nelect n3": "n1 is down, n2 has a more up-to-date log",
		"lose every vote-reply\nelect n2":                     "messages to or from n1 may be lost or held",
		"partition n1 | n2 n3\nelect n2\nelect n1":            "n1 still believes that it leads term 1",
		"crash n1\nalice get x":                               "no server leads",
		"crash n2\nexpect n2 term 1":                          "n2 is down",
		"crash alice\nalice get x":                            "alice is down",
		"propose x at n2":                                     "n2 does not lead",
		"retry alice":                                         "alice has no unfinished request",
		"client bob\nexpire bob":                              "bob has never had a session",
		"release":                                             "no such message is held",
		"resume n1":                                           "n1 is not frozen",
	} {
		played := play(t, opening+steps)
		assert.Contains(t, failure(played), "Impossible Step: line ")
		assert.Contains(t, failure(played), want)
		assert.Less(t, played.Events[len(played.Events)-1].At.Seconds(), 1.0, "in virtual time")
	}
}

func TestARunThatGrowsTooLargeIsStopped(t *testing.T) {
	played := play(t, opening+"lose every entries\nrepeat 200 propose x y\nwait 5m")
	assert.Contains(t, failure(played), "a run may have at most 150000 events and entries sent")
}

func TestAFaultThatNeverFiresIsAWarning(t *testing.T) {
	played := play(t, opening+"lose next snapshot")
	assert.Equal(t, "Unused Fault: line 4: no such message was sent", failure(played))
	assert.Equal(t, record.Pass, traces.Verdict(played))
}

func TestNoTextOfAScriptCanSteerATerminal(t *testing.T) {
	const escape = "\x1b[2J\u202e"
	played, err := traces.Play(escape, []byte(opening+"# "+escape+"\npropose "+escape+"\nalice put "+escape+` "\n\x1b"`+"\nexpect n1 x = "+escape))
	require.NoError(t, err)
	narration := traces.Narrate(played)
	assert.Contains(t, narration, `\x1b[2J\u202e`)
	assert.False(t, strings.ContainsAny(narration, "\x1b\u202e"))

	_, err = traces.Play(escape, []byte(opening+escape))
	assert.False(t, strings.ContainsAny(err.Error(), "\x1b\u202e"))
}

const openingOfVersion2 = "version 2\n" + opening

// Each line is both what a script says and what its move prints in the record.
func TestEveryMovePrintsAsTheLineThatPlaysIt(t *testing.T) {
	lines := []string{
		"partition n1 alice | n2 n3", "mend", "cut n1 to n2", "cut alice and n2 n3", "heal",
		"lose next 2 heartbeat from n1 to n2 n3", "duplicate next call", "copy every request", "stop copy every request",
		"hold every answer to n2 above-term 1", "hold next entries to n3", "alice put x 1", "forward entries",
		"hold every heartbeat", "wait 200ms", "release message",
		"freeze n3", "resume n3", "crash n3", "restart n3 alice", "crash-at n2 after-save skip 1", "crash-at n2 never",
		"chance from n1 call-drop 0.25 answer-delay 5ms timeout 1s", "chance none",
		"clock n2 0.25", "members n1 n2 learners n3", "members n1 n2 n3 at n2", "transfer n3 at n2", "tear n3", "corrupt n3", "wipe n3",
	}
	var moves []string
	played := play(t, openingOfVersion2+strings.Join(lines, "\n"))
	for _, e := range played.Events {
		if e.Kind == record.Move {
			moves = append(moves, e.Text)
		}
	}
	require.Equal(t, record.Pass, traces.Verdict(played), failure(played))
	assert.Equal(t, slices.DeleteFunc(lines, func(line string) bool { return line == "alice put x 1" || line == "wait 200ms" }), moves)
}

func TestAHeldMessageIsDeliveredByItsNumber(t *testing.T) {
	script := openingOfVersion2 + "hold next request\nalice put x 1\ncut alice to n1\n"
	held := slices.IndexFunc(play(t, script).Events, func(e record.Event) bool { return e.Kind == record.Held })
	id := play(t, script).Events[held].Message.ID
	assert.Empty(t, failure(play(t, fmt.Sprintf("%sexpect all x = \"\"\ndeliver copies %d together\nexpect all x = 1", script, id))))
	assert.Contains(t, failure(play(t, script+"deliver 1")), "no such message is held")
}

func TestACrashJustBeforeASaveLosesItAndOneJustAfterKeepsIt(t *testing.T) {
	for point, log := range map[string]string{"before-save": "1@1", "after-save": "1@1 2@1"} {
		script := fmt.Sprintf("%scrash-at n2 %s\npropose x\npartition n2 | n1 n3\nrestart n2\nexpect n2 log %s", openingOfVersion2, point, log)
		assert.Empty(t, failure(play(t, script)), point)
	}
}

func TestAScriptWithNoVersionPlaysAndIsHeldToEveryRule(t *testing.T) {
	assert.Empty(t, failure(play(t, opening+"register forward\nforward put x 1")), "a word that has since become a verb")

	twoLeaders := scriptOf(t, "vote-lost-in-restart")
	unexpected := regexp.MustCompile(`expect broken log-matching\n`).ReplaceAllString(twoLeaders, "")
	assert.Equal(t, record.Fail, traces.Verdict(play(t, unexpected)))
	old := play(t, strings.Replace(unexpected, "version 2\n", "", 1))
	assert.Equal(t, record.Fail, traces.Verdict(old))
	assert.Contains(t, traces.Narrate(old), "FAIL  Log Matching")
}

func TestTheVerdictListsOnlyTheRulesThatWereEvaluated(t *testing.T) {
	held := func(script string) string {
		_, verdict, _ := strings.Cut(strings.Join(strings.Fields(traces.Narrate(play(t, script))), " "), "PASS Raft Invariants: ")
		rules, _, _ := strings.Cut(verdict, " held at every event")
		return rules
	}
	assert.Equal(t, "Election Safety, Terms Never Fall", held("cluster 3\nelect n1"))
	assert.Equal(t, "Apply Order, Election Safety, Leader Append-Only, Leader Completeness, Log Matching, Snapshot Integrity, State Machine Safety, Terms Never Fall",
		held(opening+"elect n2\nsnapshot n1\nrestart n1"))
}
