package submission

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
)

// siteName is what Canvas or Moodle says in the name of an entry.
type siteName struct {
	site    report.Site
	student report.Student
	late    bool
	serial  uint64 // rises with each upload
	file    string // as the student named it
}

var (
	// Canvas takes any "_123_" out of a name, so that the first such is the id.
	canvasName    = regexp.MustCompile(`^(.*?)_((?i:late)_)?(\d+)_` + canvasUpload)
	anonymousName = regexp.MustCompile(`^((?i:late)_)?(anon_[[:alnum:]]{5})_` + canvasUpload)
	// The team of those who are in no team has no number.
	moodleName = regexp.MustCompile(`^(.+?)(?:_(\d+))?_assignsubmission_([a-z]+)(?:_(.*))?$`)
)

const canvasUpload = `(?:(\d+)_(.+)|((?:text|link)\.html))$`

func readSiteName(name string) (siteName, bool) {
	if match := moodleName.FindStringSubmatch(name); match != nil {
		site := siteName{site: report.Moodle, student: report.Student{Name: match[1], ID: match[2]}, file: cmp.Or(match[4], name)}
		if number := copyNumber.FindStringSubmatch(match[4]); number != nil {
			site.serial, _ = strconv.ParseUint(cmp.Or(number[1], number[2]), 10, 64)
		}
		return site, true
	}
	if match := anonymousName.FindStringSubmatch(name); match != nil {
		return fromCanvas(report.AnonymousCanvas, report.Student{Name: match[2]}, match[1], match[3:]), true
	}
	if match := canvasName.FindStringSubmatch(name); match != nil && !isDate(match[1], match[3], match[4]) {
		// Canvas drops the letters of a name that are not ASCII, which may be all.
		return fromCanvas(report.Canvas, report.Student{Name: cmp.Or(match[1], match[3]), ID: match[3]}, match[2], match[4:]), true
	}
	return siteName{}, false
}

// isDate tells "2026_03_01_notes.txt" from the upload of a team that is named by a number.
func isDate(parts ...string) bool {
	_, err := time.Parse("2006 01 02", strings.Join(parts, " "))
	return err == nil
}

// fromCanvas takes the groups of canvasUpload.
func fromCanvas(site report.Site, student report.Student, late string, upload []string) siteName {
	serial, _ := strconv.ParseUint(upload[0], 10, 64) // text has none
	return siteName{site, student, late != "", serial, cmp.Or(upload[1], upload[2])}
}

// isTestStudent is true of the account with which a teacher tries a course in Canvas.
func (n siteName) isTestStudent() bool {
	return n.site == report.Canvas && n.student.Name == "studenttest"
}

const gradescopeIndex = "submission_metadata.yml"

// isDownload reports whether these are the names at the top of a course site's
// download. A student's own file may happen to have such a name, but not most.
func isDownload(names []string) bool {
	names = slices.DeleteFunc(slices.Clone(names), isClutter)
	others := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, ok := readSiteName(name)
		return ok
	})
	return slices.Contains(names, gradescopeIndex) || 2*len(others) <= len(names) && len(others) < len(names) && !slices.ContainsFunc(others, isStudentsFolder)
}

type gradescopeSubmission struct {
	Submitters []struct {
		Name  string `yaml:":name"`
		SID   string `yaml:":sid"`
		Email string `yaml:":email"`
	} `yaml:":submitters"`
	CreatedAt string `yaml:":created_at"`
}

// readGradescopeIndex gives what an export says of each folder. The file also
// holds every earlier result, which is left out unparsed.
func readGradescopeIndex(file string) (map[string]gradescopeSubmission, error) {
	in, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	index := map[string]gradescopeSubmission{}
	var kept []byte
	lines, isWanted := bufio.NewScanner(fileio.NewTextReader(in)), true
	lines.Buffer(nil, maxUnpacked)
	for lines.Scan() {
		if key := gradescopeKey.FindSubmatch(lines.Bytes()); key != nil {
			isWanted = !slices.Contains([]string{":results", ":history"}, string(key[1]))
		}
		if isWanted { // an empty line keeps the numbers of the rest
			kept = append(kept, lines.Bytes()...)
		}
		kept = append(kept, '\n')
	}
	if err := cmp.Or(lines.Err(), yaml.Unmarshal(kept, &index)); err != nil {
		return nil, fmt.Errorf("%s: %w", gradescopeIndex, err)
	}
	return index, nil
}

// gradescopeKey is a line that names a submission, or one of its fields.
var gradescopeKey = regexp.MustCompile(`^(?:  (:\w+)|\w\S*):(?:\s|$)`)

func (g gradescopeSubmission) describe(s *Source) {
	var names []string
	for _, submitter := range g.Submitters {
		s.Students, names = append(s.Students, report.Student{Name: submitter.Name, SID: submitter.SID, Email: submitter.Email}), append(names, submitter.Name)
	}
	s.Name = cmp.Or(strings.Join(names, " & "), s.Name)
	// Ruby writes a zone after a space. A time in another form stays unknown.
	s.Submitted, _ = time.Parse("2006-01-02 15:04:05.999999999 Z07:00", g.CreatedAt)
}
