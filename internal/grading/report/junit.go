package report

import (
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
)

type junitSuites struct {
	XMLName xml.Name     `xml:"testsuites"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Skipped    int             `xml:"skipped,attr"`
	Time       string          `xml:"time,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
	Remarks    string          `xml:"system-out,omitempty"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitVerdict `xml:"failure"`
	Error   *junitVerdict `xml:"error"`
	Skipped *junitVerdict `xml:"skipped"`
}

type junitVerdict struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func seconds(s float64) string { return strconv.FormatFloat(s, 'f', 3, 64) }

// writeJUnit writes a suite for each submission. JUnit has no word for
// inconclusive, which must not look like a pass, so that is an error.
// Times are virtual, and so the same on every machine.
func writeJUnit(w io.Writer, r *Report) error {
	var document junitSuites
	for _, s := range r.Submissions {
		suite := junitSuite{
			Name: fileio.PrintableLine(s.Name), Tests: len(s.Tests), Failures: count(s.Tests, Fail),
			Errors: count(s.Tests, Error) + count(s.Tests, Inconclusive), Skipped: count(s.Tests, Skipped), Time: seconds(s.SimulatedSeconds),
			Properties: []junitProperty{{"status", string(s.Status)}, {"score", s.Score.String()}, {"max_score", s.MaxScore.String()}},
			Remarks:    fileio.PrintableText(strings.Join(s.remarks(), "\n")),
		}
		for _, t := range s.Tests {
			testCase := junitCase{Name: t.Name, Class: suite.Name, Time: seconds(t.SimulatedSeconds)}
			verdict := &junitVerdict{fileio.PrintableLine(firstLine(t.Cause)), fileio.PrintableText(s.explained(t).Explanation())}
			switch t.Status {
			case Fail:
				testCase.Failure = verdict
			case Error, Inconclusive:
				testCase.Error = verdict
			case Skipped:
				testCase.Skipped = verdict
			case Pass:
			}
			suite.Cases = append(suite.Cases, testCase)
		}
		document.Suites = append(document.Suites, suite)
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	return err
}
