// Package browser drives an installed Chromium or Firefox, for the tests of the
// pages and for the README's picture. The raftlab command does not use it.
package browser

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// pathVariable names the setting that chooses a browser, such as firefox.
const pathVariable = "RAFTLAB_BROWSER"

// ErrNotFound is the error of [Find] on a machine with no browser to drive.
var ErrNotFound = errors.New("no Chromium, Chrome or Firefox is on PATH, and " + pathVariable + " is not set")

// Find returns the path of an installed browser. None is ever downloaded.
func Find() (string, error) {
	if chosen := os.Getenv(pathVariable); chosen != "" {
		return exec.LookPath(chosen)
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "firefox", "firefox-esr"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNotFound
}

// Browser is a headless browser.
type Browser interface {
	NewTab(Screen) (Tab, error)
	Close()
}

// Start runs the browser that [Find] finds.
func Start() (Browser, error) {
	path, err := Find()
	if err != nil {
		return nil, err
	}
	if strings.Contains(filepath.Base(path), "firefox") {
		return &firefox{path: path, running: map[preferences]*bidi{}}, nil
	}
	return startChromium(path)
}

// Screen is what a page is shown on.
type Screen struct {
	Width, Height int64
	Dark          bool
	// Motion lets a page play each step as a film. Without it a step is shown at once.
	Motion bool
}

// Point is a place on a screen.
type Point struct{ X, Y float64 }

// Tab is one page, with a keyboard and a mouse.
type Tab interface {
	Go(address string) error
	Reload() error
	// Eval returns the value of a JavaScript expression as a string. It waits for a promise.
	Eval(expression string) (string, error)
	// Press types keys. Those that are no letters are the constants of chromedp's package kb.
	Press(keys string) error
	Click(Point) error
	Drag(from, to Point) error
	// Download waits for the file that begin makes the page save, which goes into a folder.
	Download(folder string, begin func()) error
	// Screenshot returns a PNG.
	Screenshot() ([]byte, error)
	// Heard returns all that the page has logged or thrown, and all the addresses that it has asked for.
	Heard() (console, requests []string)
	Close()
}

func asString(expression string) string { return "Promise.resolve((" + expression + ")).then(String)" }

// Show opens a file or an http address, at a fragment such as "step=3" if one
// is given, and waits until the page's program, if it has one, has drawn it.
func Show(tab Tab, page, fragment string) error {
	address, err := url.Parse(page)
	if !strings.HasPrefix(page, "http://") {
		page, err = filepath.Abs(page)
		address = &url.URL{Scheme: "file", Path: filepath.ToSlash(page)}
	}
	if err != nil {
		return err
	}
	if fragment != "" {
		address.Fragment = fragment
	}
	if err := tab.Go(address.String()); err != nil {
		return err
	}
	return Await(tab, `!document.scripts.length || document.body.dataset.ready`)
}

// patience is enough for an engine to start, or for a worker to be built, on a busy machine.
const patience = 2 * time.Minute

// Await waits until a JavaScript expression is true.
func Await(tab Tab, condition string) error {
	answer, err := tab.Eval(fmt.Sprintf(`new Promise((resolve, reject) => {
		setTimeout(resolve, %d, false);
		const look = () => { try { (%s) ? resolve(true) : setTimeout(look, 10); } catch (error) { reject(error); } };
		look();
	})`, patience.Milliseconds(), condition))
	if err == nil && answer != "true" {
		err = fmt.Errorf("this never became true: %s", condition)
	}
	return err
}

// AwaitEngine waits until a site's page has loaded its engine, and has no request with it.
func AwaitEngine(tab Tab) error {
	return Await(tab, `document.body.matches("[data-loaded][data-engine=idle]")`)
}

// hearing gathers a tab's events, which come on another goroutine.
type hearing struct {
	mu                sync.Mutex
	console, requests []string
	downloaded        chan struct{}
}

func newHearing() *hearing { return &hearing{downloaded: make(chan struct{}, 1)} }

func (h *hearing) logged(text string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.console = append(h.console, text)
}

func (h *hearing) requested(address string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !strings.HasPrefix(address, "data:") {
		h.requests = append(h.requests, address)
	}
}

func (h *hearing) Heard() (console, requests []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.console, h.requests
}

func (h *hearing) endDownload() {
	select {
	case h.downloaded <- struct{}{}:
	default:
	}
}

func (h *hearing) awaitDownload() error {
	select {
	case <-h.downloaded:
		return nil
	case <-time.After(patience):
		return errors.New("nothing was downloaded")
	}
}
