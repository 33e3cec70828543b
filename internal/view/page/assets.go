package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"path"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

//go:embed templates style script
var assets embed.FS

func asset(name string) string {
	content, err := assets.ReadFile(name)
	if err != nil {
		panic(err) // it is embedded
	}
	return string(content)
}

func style(names ...string) template.CSS {
	var joined strings.Builder
	for _, name := range append([]string{"base.css"}, names...) {
		joined.WriteString(asset("style/" + name))
	}
	return template.CSS(joined.String()) //nolint:gosec // our own files
}

// program is a page's script, with the hash by which the page allows it.
type program struct {
	Text template.JS
	Hash string
}

var (
	indexProgram = sync.OnceValue(func() program { return bundle("script/index.js") })
	runProgram   = sync.OnceValue(func() program { return bundle("script/main.js") })
)

// bundle joins a module with all that it imports, since a page that is opened from a file cannot load modules.
func bundle(entry string) program {
	built := api.Build(api.BuildOptions{
		EntryPoints: []string{entry}, Bundle: true, Format: api.FormatESModule, MinifyWhitespace: true,
		Plugins: []api.Plugin{{Name: "assets", Setup: readFromAssets}},
	})
	if len(built.Errors) > 0 {
		panic(fmt.Sprint(api.FormatMessages(built.Errors, api.FormatMessagesOptions{}))) // they are our own files
	}
	text := built.OutputFiles[0].Contents
	hash := sha256.Sum256(text)
	return program{template.JS(text), base64.StdEncoding.EncodeToString(hash[:])} //nolint:gosec // our own files
}

func readFromAssets(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: "."}, func(wanted api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{Namespace: "assets", Path: path.Join(path.Dir(wanted.Importer), wanted.Path)}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: "."}, func(module api.OnLoadArgs) (api.OnLoadResult, error) {
		return api.OnLoadResult{Contents: new(asset(module.Path))}, nil
	})
}
