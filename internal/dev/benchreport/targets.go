package main

import (
	"fmt"
	"os"
)

var (
	once   = []string{"-benchtime=1x"}
	oneCPU = []string{"-cpu=1", "-benchtime=3s"}
)

// Ten times the work is in proportion if it takes under 12 times as long.
var benchmarks = []benchmark{
	{"./internal/grading/grade", "DefaultGrade", []string{"-benchtime=3x"}, func(m metrics) []row {
		return []row{under("a default grade, after an edit", m.in("ns/op")/1e9, 20, " s", "")}
	}},
	{"./cmd/raftlab", "CourseSuites", once, func(m metrics) []row {
		if os.Getenv("RAFTLAB_SOLUTION") == "" { // the project has no copy of the course's tests
			return nil
		}
		baseline := fmt.Sprintf("the course's suites in real time: %s, against %s", figure(m.in("course-s"), " s"), figure(m.in("grade-s"), " s"))
		return []row{atLeast("a grade of RAFTLAB_SOLUTION, faster", m.in("course-s")/m.in("grade-s"), 40, "×", baseline)}
	}},
	{"./internal/grading/grade", "Diagnosis", []string{"-benchtime=3x"}, func(m metrics) []row {
		return []row{under("a failing grade with findings, time", m.in("time-ratio"), 2, "×", "the same without")}
	}},
	{"./internal/dev/randomtest", "Idle", oneCPU, func(m metrics) []row {
		return []row{atLeast("virtual s per CPU s, idle", m.in("virtual-s/s"), 1000, "", "in real time: 1")}
	}},
	{"./internal/dev/randomtest", "Storm", oneCPU, func(m metrics) []row {
		return []row{atLeast("  under faults and load", m.in("virtual-s/s"), 300, "", "in real time: 1")}
	}},
	{"./labrpc", "RoundTrip", oneCPU, func(m metrics) []row {
		baseline := fmt.Sprintf("new gob streams: %s, against %s", figure(m.in("baseline-ns/op")/1e3, " µs"), figure(m.in("ns/op")/1e3, " µs"))
		return []row{atLeast("a labrpc round trip, faster", m.in("times-faster"), 4, "×", baseline)}
	}},
	{"./cmd/raftlab", "Lesson", nil, func(m metrics) []row {
		return []row{under("a lesson, start to verdict", m.in("s/lesson"), 0.2, " s", "")}
	}},
	{"./internal/view/page", "Action", once, func(m metrics) []row {
		return []row{
			under("an action in the playground, median", m.in("median-ms"), 200, " ms", ""),
			under("  on the slowest lesson", m.in("slowest-ms"), 200, " ms", ""),
			under("  the engine, compressed", m.in("engine-MB"), 4, " MB", ""),
		}
	}},
	{"./internal/view/live", "OwnAction", once, func(m metrics) []row {
		return []row{
			under("an action on a student's code, median", m.in("median-ms"), 500, " ms", ""),
			under("  the slowest of a session", m.in("slowest-ms"), 500, " ms", ""),
		}
	}},
	{"./internal/dev/gallery", "WorkerMemory", once, func(m metrics) []row {
		return []row{under("a worker's peak memory", m.in("peak-MB"), 400, " MB", "")}
	}},
	{"./internal/grading/grade", "Class", once, func(m metrics) []row {
		return []row{
			under("a class of 100, time", m.in("time-100/10"), 12, "×", "a class of 10"),
			under("  memory", m.in("memory-100/10"), 1.5, "×", "a class of 10"),
		}
	}},
	{"./internal/dev/randomtest", "LongStorm", []string{"-cpu=1", "-benchtime=12x"}, func(m metrics) []row {
		return []row{under("a run 10 times as long, time", m.in("long/usual"), 12, "×", "the usual run")}
	}},
	start("StartFirstFinding", "a first failing test and its finding, time", 0.7),
	start("StartEditThenStage", "an edit, then a stage under -race, time", 0.7),
	start("StartFirstLesson", "the README's first lesson, time", 1),
	fromEmptyCache("FirstGrade", "a first grade, time"),
	againstRelease("WarmGrade", "a default grade, time", 1.5),
	againstRelease("TestCommand", "the README's test command, time", 1),
	{"./internal/grading/grade", "LabShare", once, func(m metrics) []row {
		return []row{under("the lab's share of a run", 100*m.in("lab-share"), 100.0/3, "%", "the lab and the solution together")}
	}},
	{"./cmd/raftlab", "HuntRate", once, func(m metrics) []row {
		return []row{atLeast("a hunt, events per CPU s", m.in("ours/released"), 3, "×", "the latest release; ours makes "+figure(m.in("ours"), ""))}
	}},
	{"./cmd/raftlab", "CheckAMillion", once, func(m metrics) []row {
		return []row{
			atLeast("check, a million operations, faster", m.in("times-faster"), 3, "×", "the release"),
			under("  memory", m.in("memory/released"), 0.5, "×", "the release"),
		}
	}},
	{"./cmd/raftlab", "CheckABusyKey", once, func(m metrics) []row {
		return []row{
			atLeast("check, 40 clients on one key, faster", m.in("times-faster"), 100, "×", "the release"),
			under("  10 times the operations, time", m.in("long/short"), 15, "×", "5,000 operations"),
		}
	}},
}

func againstRelease(name, what string, most float64) benchmark {
	return benchmark{"./cmd/raftlab", name, once, func(m metrics) []row {
		return []row{under(what, m.in("ours/released"), most, "×", "the release; ours takes "+figure(m.in("ours"), " s"))}
	}}
}

// start compares a new user's wait with that for the latest release.
func start(name, what string, most float64) benchmark {
	return benchmark{"./cmd/raftlab", name, once, func(m metrics) []row {
		compare := func(what, clock string) row {
			ours, latest := m.in("ours-"+clock), m.in("latest-"+clock)
			return under(what, ours/latest, most, "×", fmt.Sprintf("the latest release: %s, against %s", figure(latest, " s"), figure(ours, " s")))
		}
		return []row{compare(what, "s"), compare("  processor time", "cpu-s")}
	}}
}

// fromEmptyCache has two targets, and either will do.
func fromEmptyCache(name, what string) benchmark {
	return benchmark{"./cmd/raftlab", name, once, func(m metrics) []row {
		rows := append(againstRelease(name, what, 0.5).rows(m),
			under("  or else", m.in("ours/unavoidable"), 1.25, "×", "the builds of Go's library that it needs"))
		met := rows[0].met || rows[1].met
		rows[0].met, rows[1].met = met, met
		return rows
	}}
}
