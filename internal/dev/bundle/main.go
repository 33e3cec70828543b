// Command bundle joins the modules of each page's script, since a page that is opened
// from a file cannot load modules. "go generate ./internal/view/page" runs it.
//
// What it writes is kept in the repository, so that building raftlab does not compile esbuild.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/evanw/esbuild/pkg/api"
)

func main() {
	files, err := bundle(".")
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range files {
		if err := os.WriteFile(file.Path, file.Contents, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// bundle returns what belongs in the folder "bundled" of package page, which is in dir.
func bundle(dir string) ([]api.OutputFile, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	built := api.Build(api.BuildOptions{
		AbsWorkingDir: dir, EntryPoints: []string{"script/index.js", "script/main.js"}, Outdir: "bundled",
		Bundle: true, Format: api.FormatESModule, MinifyWhitespace: true, TsconfigRaw: "{}",
	})
	if len(built.Errors) > 0 {
		return nil, fmt.Errorf("%s", api.FormatMessages(built.Errors, api.FormatMessagesOptions{}))
	}
	return built.OutputFiles, nil
}
