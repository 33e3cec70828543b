package browser

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/chromedp/chromedp/kb"
	"github.com/coder/websocket"
)

// firefox has a process for each set of preferences, because a tab cannot have its own.
type firefox struct {
	path    string
	mu      sync.Mutex
	running map[preferences]*bidi
}

type preferences struct{ dark, motion bool }

func (p preferences) file() []byte {
	isNot := map[bool]int{false: 1}
	return fmt.Appendf(nil, `user_pref("layout.css.prefers-color-scheme.content-override", %d);
user_pref("ui.prefersReducedMotion", %d);
user_pref("ui.useOverlayScrollbars", 1);
user_pref("browser.download.alwaysOpenPanel", false);
user_pref("browser.download.panel.shown", true);
`, isNot[p.dark], isNot[p.motion])
}

func (f *firefox) with(wanted preferences) (b *bidi, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.running[wanted] == nil {
		if b, err = startFirefox(f.path, wanted); err != nil {
			return nil, err
		}
		f.running[wanted] = b
	}
	return f.running[wanted], nil
}

func (f *firefox) Close() {
	for _, b := range f.running {
		_ = b.tell("browser.close", "{}") // if it does not quit, stop kills it
		b.stop()
	}
}

func startFirefox(path string, wanted preferences) (_ *bidi, err error) {
	profile, err := os.MkdirTemp("", "raftlab-firefox-")
	if err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	b := &bidi{waiting: map[int]chan bidiMessage{}, tabs: map[string]*hearing{}, stop: func() {
		kill()
		_, _ = cmd.Wait(), os.RemoveAll(profile) // nothing is left to do about either
	}}
	defer func() {
		if err != nil {
			b.stop()
		}
	}()
	stderr, err := cmd.StderrPipe()
	if err = errors.Join(err, os.WriteFile(filepath.Join(profile, "user.js"), wanted.file(), 0o600), cmd.Start()); err != nil {
		return nil, err
	}
	if b.socket, _, err = websocket.Dial(ctx, announced(stderr)+"/session", nil); err != nil {
		return nil, err
	}
	b.socket.SetReadLimit(-1)
	go b.listen()
	return b, errors.Join(b.tell("session.new", `{"capabilities":{}}`),
		b.tell("session.subscribe", `{"events":["log.entryAdded","network.beforeRequestSent","browsingContext.downloadEnd"]}`))
}

// announced returns the address on which Firefox says that it listens.
func announced(stderr io.Reader) string {
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return address
		}
	}
	return ""
}

type firefoxTab struct {
	*hearing
	browser *bidi
	id      string
}

func (f *firefox) NewTab(screen Screen) (Tab, error) {
	b, err := f.with(preferences{screen.Dark, screen.Motion})
	if err != nil {
		return nil, err
	}
	created, err := ask[struct{ Context string }](b, "browsingContext.create", `{"type":"tab"}`)
	if err != nil {
		return nil, err
	}
	t := firefoxTab{newHearing(), b, created.Context}
	b.mu.Lock()
	b.tabs[t.id] = t.hearing
	b.mu.Unlock()
	return t, t.tell("browsingContext.setViewport", fmt.Sprintf(`"viewport":{"width":%d,"height":%d}`, screen.Width, screen.Height))
}

func (t firefoxTab) tell(method string, fields ...string) error {
	return t.browser.tell(method, "{"+strings.Join(append(fields, `"context":`+quoted(t.id)), ",")+"}")
}

const complete = `"wait":"complete"`

func (t firefoxTab) Close()        { _ = t.tell("browsingContext.close") } // it ends with the browser at the latest
func (t firefoxTab) Reload() error { return t.tell("browsingContext.reload", complete) }

func (t firefoxTab) Go(address string) error {
	return t.tell("browsingContext.navigate", complete, `"url":`+quoted(address))
}

func (t firefoxTab) Eval(expression string) (string, error) {
	answer, err := ask[struct {
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}](t.browser, "script.evaluate", fmt.Sprintf(`{"expression":%s,"target":{"context":%q},"awaitPromise":true}`, quoted(asString(expression)), t.id))
	if thrown := answer.ExceptionDetails.Text; thrown != "" {
		return "", errors.New(thrown)
	}
	return answer.Result.Value, err
}

func (t firefoxTab) Screenshot() ([]byte, error) {
	shot, err := ask[struct{ Data []byte }](t.browser, "browsingContext.captureScreenshot", fmt.Sprintf(`{"context":%q}`, t.id))
	return shot.Data, err
}

// perform needs the tab to be in front, as only that has the keyboard.
func (t firefoxTab) perform(device string, actions ...string) error {
	return errors.Join(t.tell("browsingContext.activate"), Await(t, "document.hasFocus()"),
		t.tell("input.performActions", fmt.Sprintf(`"actions":[{"type":%q,"id":%[1]q,"actions":[%s]}]`, device, strings.Join(actions, ","))))
}

// webDriverKeys has WebDriver's code for each key that is no letter.
var webDriverKeys = map[string]string{
	kb.Backspace: "\ue003", kb.Tab: "\ue004", kb.Enter: "\ue006", "\n": "\ue006", kb.Escape: "\ue00c", kb.PageUp: "\ue00e", kb.PageDown: "\ue00f",
	kb.End: "\ue010", kb.Home: "\ue011", kb.ArrowLeft: "\ue012", kb.ArrowUp: "\ue013", kb.ArrowRight: "\ue014", kb.ArrowDown: "\ue015", kb.Delete: "\ue017",
}

func (t firefoxTab) Press(keys string) error {
	var actions []string
	for _, key := range keys {
		value := quoted(cmp.Or(webDriverKeys[string(key)], string(key)))
		actions = append(actions, `{"type":"keyDown","value":`+value+`}`, `{"type":"keyUp","value":`+value+`}`)
	}
	return t.perform("key", actions...)
}

const buttonDown, buttonUp = `{"type":"pointerDown","button":0}`, `{"type":"pointerUp","button":0}`

func moveTo(p Point) string { return fmt.Sprintf(`{"type":"pointerMove","x":%.0f,"y":%.0f}`, p.X, p.Y) }

func (t firefoxTab) Click(at Point) error {
	return t.perform("pointer", moveTo(at), buttonDown, buttonUp)
}

func (t firefoxTab) Drag(from, to Point) error {
	return t.perform("pointer", moveTo(from), buttonDown, moveTo(to), buttonUp)
}

func (t firefoxTab) Download(folder string, begin func()) error {
	if err := t.browser.tell("browser.setDownloadBehavior", `{"downloadBehavior":{"type":"allowed","destinationFolder":`+quoted(folder)+`}}`); err != nil {
		return err
	}
	begin()
	return t.awaitDownload()
}
