package traces

import (
	"embed"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/raftlab/raftlab/lab/script"
)

// A lesson is lessons/N-topic/N-name.trace. The numbers give the teaching order.
//
// A challenge is challenges/N-name.trace.
//
//go:embed lessons challenges
var files embed.FS

// Lesson is a built-in script.
type Lesson struct {
	Name     string
	Topic    string
	Question string // what it answers: its first line
	Script   []byte
}

// Lessons returns every lesson, in teaching order.
func Lessons() []Lesson { return matching("lessons/*/*.trace") }

// Challenges returns the scripts that set a goal, and leave the way to it to the reader.
func Challenges() []Lesson { return matching("challenges/*.trace") }

func matching(pattern string) []Lesson {
	var lessons []Lesson
	paths, _ := fs.Glob(files, pattern) // fails only on a bad pattern
	for _, file := range paths {
		text, _ := files.ReadFile(file) // it has just been listed
		topic := strings.TrimLeft(path.Base(path.Dir(file)), "0123456789-")
		_, name, _ := strings.Cut(strings.TrimSuffix(path.Base(file), ".trace"), "-")
		question, _, _ := strings.Cut(strings.TrimPrefix(string(text), "#"), "\n")
		lessons = append(lessons, Lesson{Name: name, Topic: topic, Question: strings.TrimSpace(question), Script: text})
	}
	return lessons
}

// Find returns the lesson or the challenge called name, or an error that names the nearest.
func Find(name string) (Lesson, error) {
	var names []string
	for _, lesson := range append(Lessons(), Challenges()...) {
		if strings.EqualFold(lesson.Name, name) {
			return lesson, nil
		}
		names = append(names, lesson.Name)
	}
	return Lesson{}, errors.New(script.Unknown("lesson", name, names))
}
