package live_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/internal/view/live"
	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/internal/view/whatif"
	"github.com/raftlab/raftlab/lab/record"
)

// site is a correct Raft in one of MIT's layouts, served until the test ends.
type site struct {
	tb     testing.TB
	folder string
	first  *url.URL
}

func serve(tb testing.TB, first live.First) site {
	tb.Helper()
	folder := tb.TempDir()
	for _, part := range []string{"raft", "classic/raft"} {
		require.NoError(tb, os.CopyFS(filepath.Join(folder, "raft"), os.DirFS("../../grading/grade/testdata/"+part)))
	}
	ctx, stop := context.WithCancel(context.Background())
	grader, err := grade.New(ctx, 2)
	require.NoError(tb, err)
	source, err := grader.FindOne(folder, "")
	require.NoError(tb, err)
	server, err := live.Listen(live.Code{Grader: grader, Source: source}, first)
	require.NoError(tb, err)
	served := make(chan error)
	go func() { served <- server.Serve(ctx) }()
	tb.Cleanup(func() {
		stop()
		assert.NoError(tb, <-served)
		assert.NoError(tb, grader.Close())
	})
	address, err := url.Parse(server.URL)
	require.NoError(tb, err)
	return site{tb, folder, address}
}

// request asks for something beside the first page.
func (s site) request(method, name string, body []byte, change func(*http.Request)) (status int, text string) {
	s.tb.Helper()
	request, err := http.NewRequest(method, s.first.JoinPath("..", name).String(), bytes.NewReader(body))
	require.NoError(s.tb, err)
	if change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.tb, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(s.tb, err)
	return response.StatusCode, string(answer)
}

func (s site) get(name string) string {
	s.tb.Helper()
	status, text := s.request(http.MethodGet, name, nil, nil)
	require.Equal(s.tb, http.StatusOK, status, text)
	return text
}

type question struct {
	Name, Script, Line string
	Place              whatif.Place
}

type answer struct {
	Script, Error string
	Run           *timeline.Timeline
}

func (s site) ask(q question) answer {
	s.tb.Helper()
	q.Name = "test"
	asked, err := json.Marshal(q)
	require.NoError(s.tb, err)
	status, text := s.request(http.MethodPost, "ask", asked, nil)
	require.Equal(s.tb, http.StatusOK, status, text)
	var reply struct{ Answer answer }
	require.NoError(s.tb, json.Unmarshal([]byte(text), &reply))
	return reply.Answer
}

// do plays a line from a moment of an earlier answer.
func (s site) do(from answer, moment int, line string) answer {
	s.tb.Helper()
	return s.ask(question{Script: from.Script, Line: line, Place: whatif.Place{Moment: moment, Time: from.Run.Moments[moment].At}})
}

func TestOnlyTheStudentsOwnPagesAreAnswered(t *testing.T) {
	s := serve(t, live.First{})
	assert.Equal(t, "127.0.0.1", s.first.Hostname())
	for name, change := range map[string]func(*http.Request){
		"no token":       func(r *http.Request) { r.URL.Path = "/" + path.Base(r.URL.Path) },
		"a wrong token":  func(r *http.Request) { r.URL.Path = "/A" + r.URL.Path[1:] },
		"another host":   func(r *http.Request) { r.Host = "other.test:" + s.first.Port() },
		"another origin": func(r *http.Request) { r.Header.Set("Origin", "http://other.test") },
		"another port":   func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") },
		"a file's page":  func(r *http.Request) { r.Header.Set("Origin", "null") },
	} {
		for file, method := range map[string]string{"version": http.MethodGet, "your-raft.html": http.MethodGet, "ask": http.MethodPost} {
			status, _ := s.request(method, file, nil, change)
			assert.Equal(t, http.StatusForbidden, status, "%s, for %s", name, file)
		}
	}
	status, _ := s.request(http.MethodGet, "version", nil, func(r *http.Request) { r.Header.Set("Origin", "http://"+s.first.Host) })
	assert.Equal(t, http.StatusOK, status)
	status, _ = s.request(http.MethodGet, "raft.go", nil, nil)
	assert.Equal(t, http.StatusNotFound, status)

	index := s.get("index.html")
	assert.Contains(t, index, "your-raft.html")
	assert.NotContains(t, index, "your-service.html", "there is no service to play")
}

// numbered lists the events that enter the digest, before a time.
func numbered(run *timeline.Timeline, before time.Duration) (events []string) {
	for _, m := range run.Moments {
		if m.Seq > 0 && m.Kind != record.Step && m.At < before {
			events = append(events, m.At.String()+" "+m.Text)
		}
	}
	return events
}

func TestWhatIfGoesOnFromAnyEvent(t *testing.T) {
	s := serve(t, live.First{Test: suite.Job{Scenario: "replication/random", Seed: 3}})
	assert.Contains(t, s.get("your-test.html"), `id="listing"`)

	for name, text := range map[string]string{
		"a script": "cluster 3\nstage persistence\nelect n1\npropose x\nwait 600ms\ncrash n1\nelect n2\n",
		"a test":   "cluster 3\nwith seed 2\ntest elections/first-leader\n",
		"a search": "cluster 3\nstage persistence\nwith search\nwait 1s\nisolate a\nwait 1s\n",
	} {
		whole := s.ask(question{Script: text})
		require.Empty(t, whole.Error, name)
		require.Equal(t, "PASS", whole.Run.Verdict, name)
		assert.True(t, whole.Run.Inferred, name)
		for _, share := range []int{2, 4, 7} {
			moment := len(whole.Run.Moments) * share / 8
			at := whole.Run.Moments[moment].At
			branch := s.do(whole, moment, "restart n3")
			require.Empty(t, branch.Error, name)
			assert.Equal(t, numbered(whole.Run, at), numbered(branch.Run, at), "the past of %s, in\n%s", name, branch.Script)
			lines := branch.Run.Lines()
			assert.InDelta(t, at, branch.Run.Moments[lines[len(lines)-1].First].At, float64(time.Millisecond), branch.Script)

			further := s.do(branch, len(branch.Run.Moments)-1, "crash n2")
			require.Empty(t, further.Error, name)
			assert.Equal(t, 1, strings.Count(further.Script, "restart n3"), further.Script)
		}
	}

	played := s.ask(question{Script: "cluster 3\nelect n1\n"})
	assert.Contains(t, s.do(played, len(played.Run.Moments)-1, "snapshot n1").Error, "takes snapshots when it sees fit")
	assert.Contains(t, s.do(played, len(played.Run.Moments)-1, "with pre-vote").Error, "a design of the reference's")

	file := filepath.Join(s.folder, "raft/broken.go")
	require.NoError(t, os.WriteFile(file, []byte("package raft\n\nvar _ = missing\n"), 0o600))
	assert.Contains(t, s.get("your-raft.html"), "raft/broken.go:3:9: undefined: missing")
}

// BenchmarkOwnAction times each action of a short session, from the request to the last byte of its answer.
func BenchmarkOwnAction(b *testing.B) {
	s := serve(b, live.First{})
	start := s.ask(question{Script: "cluster 5\nstage persistence\nwith timers\n"})
	var times []time.Duration
	for b.Loop() {
		run := start
		for _, line := range []string{
			"wait 2s", "propose x", "crash leader", "wait 2s", "propose y", "restart all", "wait 2s",
			"partition n1 n2 | n3 n4 n5", "campaign n3", "heal", "wait 1s", "propose z",
		} {
			asked, err := json.Marshal(question{"test", run.Script, line, whatif.Place{Moment: len(run.Run.Moments) - 1, Time: time.Hour}})
			require.NoError(b, err)
			began := time.Now()
			_, text := s.request(http.MethodPost, "ask", asked, nil)
			times = append(times, time.Since(began))
			var reply struct{ Answer answer }
			require.NoError(b, json.Unmarshal([]byte(text), &reply))
			require.Empty(b, reply.Answer.Error, line)
			run = reply.Answer
		}
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, "slowest-ms")
}
