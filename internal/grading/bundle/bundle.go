// Package bundle writes what a course site needs in order to run the grader.
package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"debug/elf"
	"embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed files
var files embed.FS

// Setup is what a bundle pins, so that the site grades as the TA's machine does.
type Setup struct {
	Go     string // "go1.26.8"
	Seed   uint64 // every submission is graded on it
	Rubric []byte
	// Scripts are the rubric's, by their paths from it. Only Gradescope can keep them hidden.
	Scripts map[string][]byte
	// Deadline is how long a site that stops its graders lets this one run.
	Deadline time.Duration
	// Git is a repository to build raftlab from, with "#" and a tag or commit if
	// not its head. Otherwise Binary is a URL, or a path that the site will have.
	Git, Binary string
}

// DrawSeed returns a seed that students will not have tried by chance.
func DrawSeed() uint64 {
	const least, span = 1_000_000, 999_000_000
	return least + rand.Uint64N(span) //nolint:gosec // its generator is seeded by the system
}

// Gradescope writes an autograder's zip, which carries the binary that it runs.
// Only the staff can download it, and its script keeps it from the students' code.
func (s Setup) Gradescope(w io.Writer, binary []byte) error {
	if header, err := elf.NewFile(bytes.NewReader(binary)); err != nil || header.Machine != elf.EM_X86_64 {
		return errors.New("the bundle needs the raftlab binary for Linux on amd64: name it with --binary")
	}
	archive := zip.NewWriter(w)
	contents := map[string][]byte{"setup.sh": s.fill("setup.sh"), "run_autograder": s.fill("run_autograder"), "rubric.toml": s.Rubric, "raftlab": binary}
	maps.Copy(contents, s.Scripts)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		header.SetMode(0o755)
		out, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := out.Write(contents[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Actions returns a workflow that grades a class in shards, and merges them.
func (s Setup) Actions() []byte { return s.fill("actions.yml") }

// Classroom50 returns an autograder.py for Classroom 50.
func (s Setup) Classroom50() []byte { return s.fill("autograder.py") }

// plainAddress keeps out what YAML, Actions or a shell would read, in single quotes.
var plainAddress = regexp.MustCompile(`^[\w./~][\w./~:@%+=?&#-]*$`)

// CheckSource says whether a workflow can be told where to get raftlab.
func (s Setup) CheckSource() error {
	if s.Git != "" && s.Binary != "" {
		return errors.New("give --git or --binary, and not both")
	}
	if address := cmp.Or(s.Git, s.Binary); !plainAddress.MatchString(address) {
		return fmt.Errorf("%q is not a plain URL or path", address)
	}
	return nil
}

// install is shell commands that leave the binary in $RUNNER_TEMP.
func (s Setup) install() []string {
	const binary, clone = `"$RUNNER_TEMP/raftlab"`, `"$RUNNER_TEMP/raftlab-source"`
	switch repository, revision, _ := strings.Cut(s.Git, "#"); {
	case s.Git != "":
		return []string{
			"git init --quiet " + clone,
			fmt.Sprintf("git -C %s fetch --quiet --depth 1 -- '%s' '%s'", clone, repository, cmp.Or(revision, "HEAD")),
			"git -C " + clone + " checkout --quiet FETCH_HEAD",
			"go build -C " + clone + " -o " + binary + " ./cmd/raftlab",
		}
	case s.downloads():
		return []string{fmt.Sprintf("curl -fsSL --retry 3 -o %s '%s'", binary, s.Binary), "chmod +x " + binary}
	}
	return []string{fmt.Sprintf("install -m 0755 '%s' %s", s.Binary, binary)}
}

// scriptIndent is the depth of a workflow's scripts.
const scriptIndent = "          "

func (s Setup) fill(name string) []byte {
	text, err := files.ReadFile("files/" + name)
	if err != nil {
		panic(err) // the names are ours
	}
	// Comments are left out: Actions would evaluate a ${{ }} in one.
	var settings []string
	for line := range strings.Lines(string(s.Rubric)) {
		if setting, _, _ := strings.Cut(line, "#"); strings.TrimSpace(setting) != "" {
			settings = append(settings, strings.TrimSpace(setting))
		}
	}
	return []byte(strings.NewReplacer(
		"@GO@", s.Go, "@GO_NUMBER@", strings.TrimPrefix(s.Go, "go"),
		"@RUBRIC@", strings.Join(settings, "\n"+scriptIndent), "@RUBRIC_LITERAL@", strconv.Quote(strings.Join(settings, "\n")),
		"@INSTALL@", strings.Join(s.install(), "\n"+scriptIndent), "@INSTALL_LITERAL@", strconv.Quote(strings.Join(s.install(), "\n")),
		"@SEED@", strconv.FormatUint(s.Seed, 10), "@SOURCE_MARK@", strconv.Quote(sourceMark()),
		"@DEADLINE@", s.Deadline.String(), "@LAST_SECOND@", fmt.Sprintf("%.0f", (s.Deadline+time.Minute).Seconds()),
	).Replace(string(text)))
}
