package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"strings"
	"sync"
)

//go:generate go run ../../dev/bundle

//go:embed templates style bundled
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
	indexProgram = sync.OnceValue(func() program { return load("bundled/index.js") })
	runProgram   = sync.OnceValue(func() program { return load("bundled/main.js") })
)

func load(name string) program {
	text := asset(name)
	hash := sha256.Sum256([]byte(text))
	return program{template.JS(text), base64.StdEncoding.EncodeToString(hash[:])} //nolint:gosec // our own files
}
