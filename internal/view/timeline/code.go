package timeline

import (
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// Code is the student's lines that ran, and when.
type Code struct {
	Files      []File      `json:"files"`
	Statements []Statement `json:"statements"`
	Work       []Work      `json:"work"` // in order of time
}

// File is one of the student's, as it was built.
type File struct {
	Name  string   `json:"name"`
	Lines []string `json:"lines"`
}

// Statement is the first line of one.
type Statement struct {
	File     int    `json:"file"`
	Line     int    `json:"line"` // from 1
	Function string `json:"function"`
}

// Work is the statements that one lane ran in one instant, each once.
type Work struct {
	At         time.Duration `json:"at"`
	Lane       int           `json:"lane"`
	Statements []int         `json:"statements"`
}

// AddCode keeps the statements that ran, and the files that those are in. Source gives a file's text.
func (t *Timeline) AddCode(statements []record.Place, work []record.Work, source func(file string) string) {
	code := &Code{Files: []File{}, Statements: []Statement{}, Work: []Work{}}
	files, kept := map[string]int{}, map[int]int{}
	keep := func(number int) int {
		if index, isKept := kept[number]; isKept {
			return index
		}
		place := statements[number]
		if _, isKept := files[place.File]; !isKept {
			files[place.File] = len(code.Files)
			code.Files = append(code.Files, newFile(place.File, source(place.File)))
		}
		kept[number] = len(code.Statements)
		code.Statements = append(code.Statements, Statement{files[place.File], place.Line, brief(place.Function)})
		return kept[number]
	}
	for _, w := range work {
		lane := slices.IndexFunc(t.Lanes, func(lane Lane) bool { return lane.Name == w.Node })
		if lane == None {
			continue
		}
		instant := code.instant(w.At, lane)
		for _, number := range w.Statements {
			if index := keep(number); !slices.Contains(instant.Statements, index) {
				instant.Statements = append(instant.Statements, index)
			}
		}
	}
	t.Code = code
}

// instant returns a lane's work at the latest time.
func (c *Code) instant(at time.Duration, lane int) *Work {
	for i := len(c.Work) - 1; i >= 0 && c.Work[i].At == at; i-- {
		if c.Work[i].Lane == lane {
			return &c.Work[i]
		}
	}
	c.Work = append(c.Work, Work{At: at, Lane: lane})
	return &c.Work[len(c.Work)-1]
}

func newFile(name, text string) File {
	file := File{Name: brief(name), Lines: []string{}}
	for line := range strings.Lines(text) {
		file.Lines = append(file.Lines, brief(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "  ")))
	}
	return file
}
