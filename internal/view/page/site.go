package page

import (
	"io"
	"path/filepath"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/traces"
)

// topic is a heading of the site's index.
type topic struct {
	Name    string
	Lessons []traces.Lesson
}

// SaveSite plays the lessons, and writes a page for each and an index into a
// folder. It returns the path of the index.
func SaveSite(folder string, lessons []traces.Lesson) (string, error) {
	var files []string
	for _, lesson := range lessons {
		files = append(files, lesson.Name+".html")
	}
	if err := claim(folder, append(files, indexFile)...); err != nil {
		return "", err
	}

	var topics []topic
	for i, lesson := range lessons {
		played, err := traces.Play(lesson.Name, lesson.Script)
		if err != nil {
			return "", err
		}
		links := []link{{"All lessons", indexFile}}
		if i > 0 {
			links = append(links, link{"Previous", files[i-1]})
		}
		if i+1 < len(lessons) {
			links = append(links, link{"Next", files[i+1]})
		}
		if err := save(filepath.Join(folder, files[i]), played, lesson.Question, links); err != nil {
			return "", err
		}

		if i == 0 || lesson.Topic != lessons[i-1].Topic {
			topics = append(topics, topic{Name: lesson.Topic})
		}
		last := &topics[len(topics)-1]
		last.Lessons = append(last.Lessons, lesson)
	}

	index := filepath.Join(folder, indexFile)
	return index, fileio.Write(index, func(w io.Writer) error { return templates().ExecuteTemplate(w, "site.html", topics) })
}
