// Command picture photographs the playground for the README: balance-110-115
// with dedup switched off, just after the retry has counted twice.
//
//	go run ./internal/dev/picture docs/playground.png
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp/kb"

	"github.com/raftlab/raftlab/internal/dev/browser"
	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/view/engine"
	"github.com/raftlab/raftlab/internal/view/page"
	"github.com/raftlab/raftlab/traces"
)

var screen = browser.Screen{Width: 1366, Height: 700}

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
	scratch, err := os.MkdirTemp("", "raftlab-picture-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	site, err := page.SaveSite(scratch, []traces.Lesson{lesson}, func() ([]byte, error) { return engine.Build(context.Background()) })
	if err = errors.Join(err, site.Missing); err != nil {
		return err
	}
	shot, err := photograph(filepath.Join(scratch, lesson.Name+".html"))
	if err != nil {
		return err
	}
	return fileio.Write(out, func(w io.Writer) error { return shrink(w, shot) })
}

func photograph(file string) ([]byte, error) {
	started, err := browser.Start()
	if err != nil {
		return nil, err
	}
	defer started.Close()
	tab, err := started.NewTab(screen)
	if err != nil {
		return nil, err
	}
	if err := browser.Show(tab, file, "line=42"); err != nil {
		return nil, err
	}
	for _, keys := range []string{":flaw no-dedup" + kb.Enter, kb.Escape + "m"} {
		if err := errors.Join(tab.Press(keys), browser.AwaitEngine(tab)); err != nil {
			return nil, err
		}
	}
	return tab.Screenshot()
}
