package script

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The limits on a script's text.
const (
	MaxBytes     = 1 << 20
	maxWords     = 200
	maxWordBytes = 200
)

// split returns the lines of a script. Prose after the last step comes as a final line with no text.
func split(script string) ([]*words, *Error) {
	if len(script) > MaxBytes {
		return nil, &Error{Message: fmt.Sprintf("a script may be at most %d MiB long", MaxBytes>>20)}
	}
	var lines []*words
	var prose prose
	for i, text := range strings.Split(lineEnds.Replace(strings.TrimPrefix(script, "\ufeff")), "\n") {
		text = strings.TrimSpace(text)
		comment, isComment := strings.CutPrefix(text, "#")
		switch {
		case strings.ContainsAny(text, "\x00\uFFFD"):
			return nil, &Error{i + 1, "this is not UTF-8 text; save the script as UTF-8"}
		case isComment || text == "":
			prose.add(i+1, strings.TrimSpace(comment))
		default:
			line := newLine(i+1, text)
			if line.err != nil {
				return nil, line.err
			}
			line.Prose = prose.take()
			lines = append(lines, line)
		}
	}
	if number := prose.began; number > 0 {
		lines = append(lines, &words{Line: Line{Number: number, Prose: prose.take()}})
	}
	return lines, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// prose joins comment lines into paragraphs, with a blank line between two.
// An item of a list keeps a line of its own.
type prose struct {
	text      strings.Builder
	began     int
	separator string
	numbered  int // the latest item
}

// beginsItem takes "3." for an item only after "2.", since a sentence may end in a number.
func (p *prose) beginsItem(text string) bool {
	marker, _, _ := strings.Cut(text, " ")
	number, err := strconv.Atoi(strings.TrimRight(marker, ".)"))
	if err != nil || marker == strconv.Itoa(number) {
		return marker == "-" || marker == "*" || marker == "•"
	}
	begins := number == 1 && (p.separator != " " || strings.HasSuffix(p.text.String(), ":")) || number == p.numbered+1 && number > 1
	if begins {
		p.numbered = number
	}
	return begins
}

func (p *prose) add(number int, text string) {
	if text = strings.Join(strings.Fields(text), " "); p.beginsItem(text) && p.separator == " " {
		p.separator = "\n"
	}
	switch {
	case text == "":
		p.separator = "\n\n"
		return
	case p.text.Len() == 0:
		p.began = number
	default:
		p.text.WriteString(p.separator)
	}
	p.text.WriteString(text)
	p.separator = " "
}

func (p *prose) take() string {
	defer func() { *p = prose{} }()
	return p.text.String()
}

// word is a quoted string, one of = and |, or a run of anything else.
type word struct {
	text   string
	raw    string
	quoted bool
}

const quotedPattern = `"(?:[^"\\]|\\.)*"`

var wordPattern = regexp.MustCompile(quotedPattern + `|["=|]|[^\s\p{Z}"=|]+`)

func newLine(number int, text string) *words {
	line, end := &words{Line: Line{Number: number}}, 0
	var spelled strings.Builder
	for _, at := range wordPattern.FindAllStringIndex(text, maxWords+1) {
		raw := text[at[0]:at[1]]
		if raw[0] == '#' {
			break
		}
		if at[0] > end && end > 0 {
			spelled.WriteByte(' ')
		}
		spelled.WriteString(raw)
		end = at[1]
		line.addWord(raw)
	}
	if len(line.left) > maxWords {
		line.Failf("a line may have at most %d words", maxWords)
	}
	line.Text = spelled.String()
	return line
}

func (l *words) addWord(raw string) {
	w := word{text: raw, raw: raw, quoted: raw[0] == '"'}
	switch first, _ := utf8.DecodeRuneInString(raw); {
	case len(raw) > maxWordBytes:
		l.Failf("a word may be at most %d bytes long", maxWordBytes)
	case raw == `"`:
		l.Failf("a quote is not closed")
	case strings.ContainsRune("“”‘’'", first):
		l.Failf(`%q begins with %c; quote text with a plain "`, raw, first)
	case w.quoted:
		var err error
		if w.text, err = strconv.Unquote(raw); err != nil {
			l.Failf(`%q has a bad escape; write \\ for a backslash`, raw)
		}
	}
	l.left = append(l.left, w)
}
