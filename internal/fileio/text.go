package fileio

import (
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText returns the text of a file, unless it has more than limit megabytes.
func ReadText(file string, limit int) ([]byte, error) {
	data, err := read(file, limit)
	if err != nil {
		return nil, err
	}
	return DecodeText(data)
}

// ReadSheet is [ReadText] for what a spreadsheet has saved. Excel's plain "CSV" is Windows-1252.
func ReadSheet(file string, limit int) ([]byte, error) {
	data, err := read(file, limit)
	if err != nil {
		return nil, err
	}
	saved := map[bool]encoding.Encoding{true: unicode.UTF8, false: charmap.Windows1252}[utf8.Valid(data)]
	text, _, err := transform.Bytes(unicode.BOMOverride(saved.NewDecoder()), data)
	return text, err
}

func read(file string, limit int) ([]byte, error) {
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
	return data, nil
}

// NewTextReader is [DecodeText] for text too long to hold at once.
func NewTextReader(in io.Reader) io.Reader { return transform.NewReader(in, decoder()) }

func decoder() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

// DecodeText heeds a byte order mark, and drops it.
func DecodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(decoder(), data)
	return text, err
}
