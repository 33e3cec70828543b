// Package browser drives a headless Chromium, for the tests of package page
// and for the README's picture. The raftlab command does not use it.
//
// It speaks the dozen DevTools calls that those need over the browser's own
// pipe, so it opens no port, and needs no generated bindings compiled.
package browser

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
)

// PathVariable names the setting that says where the browser is, if not on PATH.
const PathVariable = "RAFTLAB_BROWSER"

// ErrNotFound is the error of [Find] on a machine with no browser to drive.
var ErrNotFound = errors.New("no Chromium or Chrome is on PATH, and " + PathVariable + " is not set")

// Find returns the path of a browser.
func Find() (string, error) {
	if runtime.GOOS == "windows" {
		return "", fmt.Errorf("%w that Windows can hand a pipe to", ErrNotFound)
	}
	if chosen := os.Getenv(PathVariable); chosen != "" {
		return exec.LookPath(chosen)
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNotFound
}

// Browser is a running browser. It is for one goroutine at a time.
type Browser struct {
	process  *exec.Cmd
	profile  string
	calls    *os.File
	answers  *os.File
	reader   *bufio.Reader
	lastCall int
	tabs     map[string]*Tab // by session
}

// Start runs the browser at path, until it is closed or ctx ends.
func Start(ctx context.Context, path string) (*Browser, error) {
	profile, err := os.MkdirTemp("", "raftlab-browser-")
	if err != nil {
		return nil, err
	}
	flags := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--disable-gpu", "--hide-scrollbars", "--no-first-run",
		"--disable-lcd-text", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it will not start as root otherwise
	}
	b := &Browser{process: exec.CommandContext(ctx, path, flags...), profile: profile, tabs: map[string]*Tab{}}
	if err := b.launch(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(profile))
	}
	return b, nil
}

// launch gives the browser the descriptors 3, to read calls from, and 4, to answer on.
func (b *Browser) launch() error {
	theirCalls, calls, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirCalls.Close()
	answers, theirAnswers, err := os.Pipe()
	if err != nil {
		return errors.Join(err, calls.Close())
	}
	defer theirAnswers.Close()
	b.calls, b.answers, b.reader = calls, answers, bufio.NewReader(answers)
	b.process.ExtraFiles = []*os.File{theirCalls, theirAnswers}
	return b.process.Start()
}

// Close ends the browser, which quits when its pipe closes, and removes its profile.
func (b *Browser) Close() error {
	return errors.Join(b.calls.Close(), b.process.Wait(), b.answers.Close(), os.RemoveAll(b.profile))
}

// object is the parameters of a call, which the protocol types one by one.
type object = map[string]any

// packet is an answer, if it has an ID, and otherwise an event.
type packet struct {
	ID        int
	Result    json.RawMessage
	Error     *struct{ Message string }
	SessionID string
	Method    string
	Params    json.RawMessage
}

// call waits for its answer, and hands the events that come first to their tabs.
func call[Result any](b *Browser, session, method string, params object) (result Result, err error) {
	b.lastCall++
	request := object{"id": b.lastCall, "method": method, "params": params}
	if session != "" {
		request["sessionId"] = session
	}
	encoded, err := json.Marshal(request)
	if err == nil {
		_, err = b.calls.Write(append(encoded, 0))
	}
	var p packet
	for err == nil && p.ID != b.lastCall {
		p, err = b.receive()
	}
	switch {
	case err != nil:
		return result, fmt.Errorf("the browser did not answer %s: %w", method, err)
	case p.Error != nil:
		return result, fmt.Errorf("%s: %s", method, p.Error.Message)
	default:
		return result, json.Unmarshal(p.Result, &result)
	}
}

func (b *Browser) receive() (p packet, err error) {
	encoded, err := b.reader.ReadBytes(0)
	if err != nil {
		return p, err
	}
	if err := json.Unmarshal(bytes.TrimSuffix(encoded, []byte{0}), &p); err != nil {
		return p, err
	}
	if tab := b.tabs[p.SessionID]; tab != nil && p.Method != "" {
		err = tab.hear(p)
	}
	return p, err
}
