// Package live serves the playground with a student's own code as its engine.
//
// The pages are those of a site. Where a site's page asks the reference, in
// WebAssembly, these ask this server, which builds the code as it is on the disk.
// Each request brings its script, so the server keeps nothing but the latest build.
package live

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/internal/view/page"
	"github.com/raftlab/raftlab/traces"
)

// Server serves one student's code to their own browser.
type Server struct {
	// URL is that of the first page. It holds the token.
	URL string

	listener net.Listener
	token    string
	builds   builds
	scripts  []traces.Lesson
	test     suite.Job
}

// First is what the first page plays. If it is zero, that has an empty cluster.
type First struct {
	// Script is a lesson's or a file's, and Name is what its user called it.
	Name   string
	Script []byte
	// Test, if it names a scenario, is one run of that.
	Test suite.Job
}

// Listen takes a free port on the loopback interface.
func Listen(code Code, first First) (*Server, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, token: rand.Text(), builds: builds{Code: code}, test: first.Test}
	name := raftPage
	if lesson, err := traces.Find(first.Name); err == nil {
		name = lesson.Name
	} else if first.Name != "" {
		name, s.scripts = scriptPage, []traces.Lesson{{Name: scriptPage, Topic: "play", Question: first.Name, Script: first.Script}}
	} else if first.Test.Scenario != "" {
		name, s.scripts = testPage, []traces.Lesson{{Name: testPage, Topic: "play", Question: fmt.Sprint(s.test.Scenario, ", seed ", s.test.Seed)}}
	}
	s.scripts = slices.Concat(s.scripts, emptyClusters(), traces.Lessons(), traces.Challenges())
	s.URL = (&url.URL{Scheme: "http", Host: listener.Addr().String(), Path: "/" + s.token + "/" + name + ".html"}).String()
	return s, nil
}

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	routes := http.NewServeMux()
	route := func(pattern string, answer func(*build, *http.Request, io.Writer) error, contentType string) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
			var body bytes.Buffer
			if err := s.builds.use(ctx, func(b *build) error { return answer(b, r, &body) }); err != nil {
				http.Error(w, fileio.PrintableText(err.Error()), statusOf(err))
				return
			}
			w.Header().Set("Content-Type", contentType+"; charset=utf-8")
			_, _ = body.WriteTo(w) // the page may have been closed
		})
	}
	route("GET /{$}", s.index, "text/html")
	route("GET /index.html", s.index, "text/html")
	route("GET /{page}", s.page, "text/html")
	route("POST /ask", (*build).ask, "application/json")
	route("POST /keep", (*build).keep, "application/json")
	routes.HandleFunc("GET /version", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, s.builds.version()) })

	server := &http.Server{Handler: guard{s.listener.Addr().String(), s.token, routes}, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	err := server.Serve(s.listener)
	s.builds.mu.Lock() // so that no build is still writing when the grader's folder is removed
	defer s.builds.mu.Unlock()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// maxRequest leaves room for the longest script, with every byte escaped.
const maxRequest = 8 * traces.MaxScriptBytes

var errNoPage = errors.New("there is no such page")

func statusOf(err error) int {
	if errors.Is(err, errNoPage) {
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}

func (s *Server) index(b *build, _ *http.Request, w io.Writer) error {
	return page.WriteOwnIndex(w, b.playable(s.scripts))
}

func (s *Server) page(b *build, r *http.Request, w io.Writer) error {
	i := slices.IndexFunc(s.scripts, func(lesson traces.Lesson) bool { return lesson.Name+".html" == r.PathValue("page") })
	if i < 0 {
		return errNoPage
	}
	lesson := s.scripts[i]
	if lesson.Name == testPage && lesson.Script == nil {
		text, err := b.scriptOf(s.test)
		if err != nil {
			return page.WriteUnplayed(w, lesson.Question, err)
		}
		lesson.Script, s.scripts[i].Script = []byte(text), []byte(text)
	}
	text := withStage(string(lesson.Script))
	run, err := b.answers.Play(lesson.Name, text)
	if err != nil {
		return page.WriteUnplayed(w, lesson.Name, err)
	}
	own := b.own(text)
	own.Empty = lesson.Name == raftPage || lesson.Name == servicePage
	return page.WriteOwn(w, lesson.Question, run, own)
}

// ask answers as the engine of a site does, and adds which build has answered.
func (b *build) ask(r *http.Request, w io.Writer) error {
	question, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	answer := b.answers.Answer(question)
	// The answer is JSON already, and may be megabytes long.
	_, err = fmt.Fprintf(w, `{"version":%q,"unbuilt":%s,"answer":%s}`, b.version, jsonOf(b.complaint()), answer)
	return err
}

// complaint is the compiler's, in all its lines.
func (b *build) complaint() string {
	if b.unbuilt == nil {
		return ""
	}
	return fileio.PrintableText(b.unbuilt.Error())
}

// keep saves a script in a file, and answers with the command that plays that.
func (b *build) keep(r *http.Request, w io.Writer) error {
	var asked struct{ Name, Script string }
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		return err
	}
	job, err := b.job(asked.Name, asked.Script)
	if err != nil {
		return err
	}
	command, err := b.Command(job, asked.Script)
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(command)
}

func jsonOf(text string) []byte {
	quoted, _ := json.Marshal(text) // no string is refused
	return quoted
}
