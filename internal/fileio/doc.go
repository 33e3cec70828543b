// Package fileio is how text gets in and out. It reads a file however an editor
// saved it, writes one whole or not at all, and makes other people's text safe
// to show in a terminal.
//
// In printable text, control characters, marks that reorder text and bytes that
// are not UTF-8 are spelled out as Go would (\x1b). Everything else is left alone.
package fileio
