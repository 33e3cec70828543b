// Package browser is what the tests of package page and the README's picture
// share in their use of chromedp. The raftlab command does not use it.
package browser

import (
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// pathVariable names the setting that says where the browser is, if not on PATH.
const pathVariable = "RAFTLAB_BROWSER"

// ErrNotFound is the error of [Find] on a machine with no browser to drive.
var ErrNotFound = errors.New("no Chromium or Chrome is on PATH, and " + pathVariable + " is not set")

// Find returns the path of an installed browser. None is ever downloaded.
func Find() (string, error) {
	if chosen := os.Getenv(pathVariable); chosen != "" {
		return exec.LookPath(chosen)
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNotFound
}

// Start runs a headless browser until stop is called, and returns its chromedp
// context. Only for root, as whom Chromium will not start otherwise, does
// chromedp turn the sandbox off.
func Start() (ctx context.Context, stop func(), err error) {
	path, err := Find()
	if err != nil {
		return nil, nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-lcd-text", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ = chromedp.NewContext(allocator)
	stop = func() {
		_ = chromedp.Cancel(ctx) // if the browser does not quit, release kills it
		release()
	}
	if err := chromedp.Do(ctx); err != nil {
		stop()
		return nil, nil, err
	}
	return ctx, stop, nil
}

// Screen is what a page is shown on.
type Screen struct {
	Width, Height int64
	Dark          bool
	// Motion lets a page play each step as a film. Without it a step is shown at once.
	Motion bool
}

// Show opens a page in the tab of ctx, at a fragment such as "step=3" if one is
// given, and waits until the page's program, if it has one, has drawn it.
func Show(ctx context.Context, file, fragment string, screen Screen) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if screen.Dark {
		scheme.Value = "dark"
	}
	motion := &emulation.MediaFeature{Name: "prefers-reduced-motion", Value: "reduce"}
	if screen.Motion {
		motion.Value = "no-preference"
	}
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme, motion}}
	if _, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, media); err != nil {
		return err
	}
	return chromedp.Do(ctx,
		chromedp.EmulateViewport(screen.Width, screen.Height),
		chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(file), Fragment: fragment}).String()),
		chromedp.Poll[chromedp.Void](`!document.scripts.length || document.body.dataset.ready`))
}

// AwaitEngine waits until a site's page has loaded its engine, and has no request with it.
func AwaitEngine(ctx context.Context) error {
	return chromedp.Do(ctx, chromedp.Poll[chromedp.Void](`document.body.matches("[data-loaded][data-engine=idle]")`, chromedp.WithPollingTimeout(2*time.Minute)))
}

// Press types keys as a keyboard does. chromedp's own KeyEvent sends each
// character apart from its key, so that a page cannot prevent it.
func Press(ctx context.Context, keys string) error {
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(ctx, input.DispatchKeyEvent, *event); err != nil {
				return err
			}
		}
	}
	return nil
}
