package page

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/traces"
)

// topic is a heading of the site's index.
type topic struct {
	Name    string
	Lessons []traces.Lesson
}

// Site is a site that has been written.
type Site struct {
	Index string // the path of its index
	// Missing says why it has only recordings, or is nil if it has its engine.
	Missing error
}

// SaveSite writes into a folder an index, the engine, and a page for each
// lesson, for each challenge and for an empty cluster. If the engine cannot be
// built, it writes the lessons' recordings alone.
func SaveSite(folder string, lessons []traces.Lesson, buildEngine func() ([]byte, error)) (Site, error) {
	all := slices.Concat([]traces.Lesson{emptyCluster}, lessons, traces.Challenges())
	files := []string{indexFile, engineFile}
	for _, lesson := range all {
		files = append(files, fileOf(lesson))
	}
	if err := claim(folder, files...); err != nil {
		return Site{}, err
	}

	site := Site{Index: filepath.Join(folder, indexFile)}
	engine, missing := buildEngine()
	if errors.Is(missing, context.Canceled) {
		return Site{}, missing
	}
	if site.Missing = missing; missing == nil {
		if err := fileio.WriteBytes(filepath.Join(folder, engineFile), engine); err != nil {
			return Site{}, err
		}
		lessons = all
	}

	for i, lesson := range lessons {
		played, err := traces.Play(lesson.Name, lesson.Script)
		if err != nil {
			return Site{}, err
		}
		around := setting{lesson.Question, linksOf(lessons, i), newPlayground(lesson, missing == nil)}
		if err := save(filepath.Join(folder, fileOf(lesson)), played, around); err != nil {
			return Site{}, err
		}
	}
	return site, saveIndex(site, lessons)
}

func topicsOf(lessons []traces.Lesson) (topics []topic) {
	for i, lesson := range lessons {
		if i == 0 || lesson.Topic != lessons[i-1].Topic {
			topics = append(topics, topic{Name: lesson.Topic})
		}
		last := &topics[len(topics)-1]
		last.Lessons = append(last.Lessons, lesson)
	}
	return topics
}

func fileOf(lesson traces.Lesson) string { return lesson.Name + ".html" }

func linksOf(lessons []traces.Lesson, i int) []link {
	links := []link{{"All lessons", indexFile, "☰"}}
	if i > 0 {
		links = append(links, link{"Previous", fileOf(lessons[i-1]), "‹"})
	}
	if i+1 < len(lessons) {
		links = append(links, link{"Next", fileOf(lessons[i+1]), "›"})
	}
	return links
}

// index is what the page of that name shows.
type index struct {
	Topics  []topic
	Missing string
	Own     bool // the lessons are played on the student's own code
	Program program
}

func saveIndex(site Site, lessons []traces.Lesson) error {
	shown := index{Topics: topicsOf(lessons), Program: indexProgram()}
	if site.Missing != nil {
		shown.Missing = missingEngine
	}
	return fileio.Write(site.Index, func(w io.Writer) error { return templates().ExecuteTemplate(w, "site.html", shown) })
}
