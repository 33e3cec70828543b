package fileio

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText returns the text of a file, unless it has more than limit megabytes.
func ReadText(file string, limit int) ([]byte, error) {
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
	return DecodeText(data)
}

// NewTextReader is [DecodeText] for text too long to hold at once.
func NewTextReader(in io.Reader) io.Reader { return transform.NewReader(in, decoder()) }

func decoder() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

// DecodeText heeds a byte order mark, and drops it.
func DecodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(decoder(), data)
	return text, err
}
