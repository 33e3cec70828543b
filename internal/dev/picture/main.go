// Command picture photographs the page of balance-110-115 for the README, just
// after the retry has been answered from the session table.
//
//	go run ./internal/dev/picture docs/balance-110-115.png
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/chromedp/chromedp"

	"github.com/raftlab/raftlab/internal/dev/browser"
	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/view/page"
	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/traces"
)

var screen = browser.Screen{Width: 1366, Height: 744}

func main() {
	err := errors.New("give the PNG file to write")
	if len(os.Args) == 2 {
		err = run(os.Args[1])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
}

func run(out string) error {
	lesson, err := traces.Find("balance-110-115")
	if err != nil {
		return err
	}
	played, err := traces.Play(lesson.Name, lesson.Script)
	if err != nil {
		return err
	}
	t := timeline.New(played)
	retry := slices.IndexFunc(t.Steps, func(s timeline.Step) bool { return slices.Contains(t.Lanes[0].Facts.At(s.Last), "a=12") })

	scratch, err := os.MkdirTemp("", "raftlab-picture-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	file := filepath.Join(scratch, "page.html")
	if err := page.Save(file, played); err != nil {
		return err
	}
	shot, err := photograph(file, fmt.Sprintf("step=%d", retry+1))
	if err != nil {
		return err
	}
	return fileio.Write(out, func(w io.Writer) error { return shrink(w, shot) })
}

func photograph(file, fragment string) ([]byte, error) {
	ctx, stop, err := browser.Start()
	if err != nil {
		return nil, err
	}
	defer stop()
	if err := browser.Show(ctx, file, fragment, screen); err != nil {
		return nil, err
	}
	return chromedp.Run(ctx, chromedp.CaptureScreenshot())
}
