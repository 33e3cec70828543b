package single

import "github.com/raftlab/raftlab/lab/scenario"

// Each step has a section in its stage's handout.

var singleSteps = []scenario.Step{
	{Title: "Answer Get, Put and Append", Lesson: "one-server", Tests: []string{"basic", "concurrent"}},
	{
		Title: "Send again, and run each write once", Lesson: "resend-once",
		Tests: []string{"lost-request", "lost-reply", "lossy", "random", "search"},
	},
	{Title: "Keep little for each clerk", Lesson: "last-request-only", Tests: []string{"memory"}},
}
