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

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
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
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme}}
	if _, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, media); err != nil {
		return err
	}
	return chromedp.Do(ctx,
		chromedp.EmulateViewport(screen.Width, screen.Height),
		chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(file), Fragment: fragment}).String()),
		chromedp.Poll[chromedp.Void](`!document.scripts.length || document.body.dataset.ready`))
}
