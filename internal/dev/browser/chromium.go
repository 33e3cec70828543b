package browser

import (
	"context"
	"encoding/json"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

type chromium struct {
	ctx     context.Context
	release func()
}

// Only for root, as whom Chromium will not start otherwise, does chromedp turn the sandbox off.
func startChromium(path string) (Browser, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-lcd-text", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ := chromedp.NewContext(allocator)
	c := chromium{ctx, release}
	if err := chromedp.Do(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c chromium) Close() {
	_ = chromedp.Cancel(c.ctx) // if the browser does not quit, release kills it
	c.release()
}

type chromiumTab struct {
	*hearing
	ctx   context.Context
	close func()
}

func (c chromium) NewTab(screen Screen) (Tab, error) {
	ctx, closeTab := chromedp.NewContext(c.ctx)
	t := chromiumTab{newHearing(), ctx, closeTab}
	if err := chromedp.Listen(ctx, t.hear); err != nil {
		return t, err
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
		return t, err
	}
	return t, chromedp.Do(ctx, chromedp.EmulateViewport(screen.Width, screen.Height))
}

func (t chromiumTab) hear(event any) {
	switch event := event.(type) {
	case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown, *log.EventEntryAdded:
		text, _ := json.Marshal(event) // it came as JSON
		t.logged(string(text))
	case *network.EventRequestWillBeSent:
		t.requested(event.Request.URL)
	case *cdpbrowser.EventDownloadProgress:
		if event.State != cdpbrowser.DownloadProgressStateInProgress {
			t.endDownload()
		}
	}
}

func (t chromiumTab) Close()                  { t.close() }
func (t chromiumTab) Go(address string) error { return chromedp.Do(t.ctx, chromedp.Navigate(address)) }
func (t chromiumTab) Reload() error           { return chromedp.Do(t.ctx, chromedp.Reload()) }
func (t chromiumTab) Click(at Point) error {
	return chromedp.Do(t.ctx, chromedp.MouseClickXY(at.X, at.Y))
}

func (t chromiumTab) Drag(from, to Point) error {
	return chromedp.Do(t.ctx, chromedp.DragAndDropXY(from.X, from.Y, to.X, to.Y, 1))
}

func (t chromiumTab) Screenshot() ([]byte, error) {
	return chromedp.Run(t.ctx, chromedp.CaptureScreenshot())
}

func (t chromiumTab) Eval(expression string) (string, error) {
	return chromedp.Run(t.ctx, chromedp.Evaluate[string](asString(expression), chromedp.EvalAwaitPromise))
}

// Press does not use chromedp's KeyEvent. That sends each character apart from its key, so that a page cannot prevent it.
func (t chromiumTab) Press(keys string) error {
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(t.ctx, input.DispatchKeyEvent, *event); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t chromiumTab) Download(folder string, begin func()) error {
	allow := cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder, EventsEnabled: new(true)}
	if _, err := chromedp.Call(t.ctx, cdpbrowser.SetDownloadBehavior, allow); err != nil {
		return err
	}
	begin()
	return t.awaitDownload()
}
