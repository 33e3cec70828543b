package fileio

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		`Zoë 李 "a\b"`:      `Zoë 李 "a\b"`,
		"\x1b[2J\a\u009b":  `\x1b[2J\a\u009b`,
		"one\r\ntwo\t":     `one\r\ntwo\t`,
		"\u202eevil\u2028": `\u202eevil\u2028`,
		"caf\xe9 \ufffd":   "caf\\xe9 \ufffd",
	} {
		assert.Equal(t, want, PrintableLine(text))
	}
}

func TestTextKeepsItsLayout(t *testing.T) {
	assert.Equal(t, "one\n\ttwo\\rthree\\x1b", PrintableText("one\r\n\ttwo\rthree\x1b"))
}
