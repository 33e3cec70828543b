package fileio

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Spare refuses an output that would replace an input: a file that is named, or
// one inside a folder that is. Inside a folder, a file with one of the endings
// is taken for an earlier output, so that a command can be given twice.
func Spare(output string, endings []string, inputs ...string) error {
	if output == "" {
		return nil
	}
	target, err := filepath.Abs(output)
	if err != nil {
		return err
	}
	resolved, err := filepath.EvalSymlinks(target)
	mayBeWork := err == nil && !slices.Contains(endings, strings.ToLower(filepath.Ext(resolved)))
	for _, input := range inputs {
		named, _ := filepath.Abs(input) // it fails as it would have for the output
		switch {
		case input == "":
		case named == target || sameFile(input, output):
			return fmt.Errorf("writing %s would overwrite a file that this command uses; choose another name", PrintableLine(output))
		case mayBeWork && isRegular(resolved) && (IsWithin(resolved, input) || IsWithin(filepath.Dir(target), input)):
			return fmt.Errorf("writing %s would overwrite a file of %s; choose another name", PrintableLine(output), PrintableLine(input))
		}
	}
	return nil
}

// IsWithin reports whether a path is a folder, or lies below it, by whatever names the two are reached.
func IsWithin(path, folder string) bool {
	path, err := filepath.Abs(path)
	for last := ""; err == nil && path != last; last, path = path, filepath.Dir(path) {
		if sameFile(path, folder) {
			return true
		}
	}
	return false
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func isRegular(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

// markPrefix begins the name of an empty file in each folder that the grader fills.
const markPrefix = ".raftlab-"

// MarkOutput makes a folder for the grader to fill, which it will not take for a student's.
func MarkOutput(folder string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, markPrefix+"output"), nil, 0o600)
}

// HoldsOutput reports whether a folder, or one just inside it, has been marked.
func HoldsOutput(folder string) bool {
	own, _ := fs.Glob(os.DirFS(folder), markPrefix+"*") // the patterns are well formed
	inner, _ := fs.Glob(os.DirFS(folder), "*/"+markPrefix+"*")
	return len(own)+len(inner) > 0
}

// FileName makes any text into a name that every disk can hold. Where that changes
// the text, a hash keeps it apart from other texts.
func FileName(text string) string {
	const maxBytes = 120
	name := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.M, unicode.N) || strings.ContainsRune(" ,&()'+=@_-", r) {
			return r
		}
		return '_'
	}, strings.TrimSpace(text))
	if name = strings.ToValidUTF8(name[:min(len(name), maxBytes)], ""); name == text && name != "" {
		return name
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s-%x", name, sum[:4])
}
