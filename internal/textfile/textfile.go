// Package textfile reads text however an editor saved it, as UTF-8.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the text of a file, unless it has more than limit megabytes.
func Read(file string, limit int) ([]byte, error) {
	in, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data, err := io.ReadAll(io.LimitReader(in, int64(limit)<<20+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit<<20 {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB", file, limit)
	}
	return Decode(data)
}

// NewReader is [Decode] for text too long to hold at once.
func NewReader(in io.Reader) io.Reader { return transform.NewReader(in, decoder()) }

func decoder() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

// Decode heeds a byte order mark, and drops it.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(decoder(), data)
	return text, err
}
