package message

import "embed"

// Source is the part of this package that copies a message and writes it as JSON.
// The overlay builds it into test binaries, whose modules cannot import it.
//
//go:embed copy.go json.go value.go
var Source embed.FS
