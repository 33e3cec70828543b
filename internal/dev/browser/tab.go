package browser

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// Screen is what a page is shown on.
type Screen struct {
	Width, Height int
	Dark          bool
}

// Tab is one open page.
type Tab struct {
	// Complaints is all that the page has put on the console or thrown, and
	// Requests all that it has asked for, itself included.
	Complaints, Requests []string

	browser *Browser
	session string
	loaded  bool
}

// Open shows a file, at a fragment such as "step=3" if one is given, and waits until it has loaded.
func (b *Browser) Open(file, fragment string, screen Screen) (*Tab, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	target, err := call[struct{ TargetID string }](b, "", "Target.createTarget", object{"url": "about:blank"})
	if err != nil {
		return nil, err
	}
	attached, err := call[struct{ SessionID string }](b, "", "Target.attachToTarget", object{"targetId": target.TargetID, "flatten": true})
	if err != nil {
		return nil, err
	}
	t := &Tab{browser: b, session: attached.SessionID}
	b.tabs[t.session] = t

	scheme := map[bool]string{false: "light", true: "dark"}[screen.Dark]
	err = t.do(
		command{"Page.enable", object{}}, command{"Runtime.enable", object{}}, command{"Log.enable", object{}}, command{"Network.enable", object{}},
		command{"Emulation.setDeviceMetricsOverride", object{"width": screen.Width, "height": screen.Height, "deviceScaleFactor": 1, "mobile": false}},
		command{"Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}},
		command{"Page.navigate", object{"url": (&url.URL{Scheme: "file", Path: file, Fragment: fragment}).String()}},
	)
	for err == nil && !t.loaded {
		_, err = b.receive()
	}
	if err == nil {
		_, err = t.Eval(untilDrawn)
	}
	return t, err
}

// untilDrawn waits for a page that has a program to say that it is ready, or to throw.
const untilDrawn = `new Promise((done, fail) => {
	const look = () => (!document.scripts.length || document.body.dataset.ready) && done("");
	new MutationObserver(look).observe(document.body, { attributes: true });
	setTimeout(() => fail(new Error("the page never became ready")), 30000);
	look();
})`

type command struct {
	method string
	params object
}

func (t *Tab) do(commands ...command) error {
	for _, c := range commands {
		if _, err := call[struct{}](t.browser, t.session, c.method, c.params); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tab) hear(event packet) error {
	switch event.Method {
	case "Page.loadEventFired":
		t.loaded = len(t.Requests) > 0 // or else it is the blank page's
	case "Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded":
		t.Complaints = append(t.Complaints, string(event.Params))
	case "Network.requestWillBeSent":
		var sent struct{ Request struct{ URL string } }
		if err := json.Unmarshal(event.Params, &sent); err != nil {
			return err
		}
		if !strings.HasPrefix(sent.Request.URL, "data:") {
			t.Requests = append(t.Requests, sent.Request.URL)
		}
	}
	return nil
}

// Eval returns the value of a JavaScript expression, or of its promise, as a string.
func (t *Tab) Eval(expression string) (string, error) {
	type outcome struct {
		Result           struct{ Value, Description string }
		ExceptionDetails *struct{}
	}
	got, err := call[outcome](t.browser, t.session, "Runtime.evaluate", object{
		"expression": "Promise.resolve(" + expression + ").then(String)", "awaitPromise": true,
	})
	if err == nil && got.ExceptionDetails != nil {
		err = fmt.Errorf("%s; the console has %q", got.Result.Description, t.Complaints)
	}
	return got.Result.Value, err
}

// Press presses and releases each key, by its name in the DOM: "ArrowRight", "e".
func (t *Tab) Press(keys ...string) error {
	var commands []command
	for _, key := range keys {
		for _, motion := range []string{"keyDown", "keyUp"} {
			commands = append(commands, command{"Input.dispatchKeyEvent", object{"type": motion, "key": key}})
		}
	}
	return t.do(commands...)
}

// Drag presses the mouse at (x, y) and releases it so far to the right, which may be no distance.
func (t *Tab) Drag(x, y, distance int) error {
	mouse := func(motion string, x int) command {
		return command{"Input.dispatchMouseEvent", object{"type": motion, "x": x, "y": y, "button": "left", "clickCount": 1}}
	}
	return t.do(mouse("mousePressed", x), mouse("mouseMoved", x+distance), mouse("mouseReleased", x+distance))
}

// Close first hears whatever the page has still to say.
func (t *Tab) Close() error {
	_, err := t.Eval("0")
	delete(t.browser.tabs, t.session)
	return errors.Join(err, t.do(command{"Page.close", object{}}))
}

// Screenshot returns what is on the screen, as a PNG.
func (t *Tab) Screenshot() ([]byte, error) {
	shot, err := call[struct{ Data []byte }](t.browser, t.session, "Page.captureScreenshot", object{})
	return shot.Data, err
}
